import type { Cluster } from "../cluster/cluster.ts";
import { memoize } from "../kube/collections.ts";
import type { NodePool } from "./pool.ts";

const READERS: readonly ((cluster: Cluster) => NodePool[])[] = [];

export const poolsOf = memoize((cluster: Cluster): NodePool[] => READERS.flatMap((read) => read(cluster)));
