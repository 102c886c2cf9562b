import type { Cluster } from "../cluster/cluster.ts";
import { memoize } from "../kube/collections.ts";
import { configPools } from "./config.ts";
import type { NodePool } from "./pool.ts";

const READERS: readonly ((cluster: Cluster) => NodePool[])[] = [];

/** A pool in the config file replaces any other of its name. */
export const poolsOf = memoize((cluster: Cluster): NodePool[] => {
  const configured = configPools(cluster);
  const declared = READERS.flatMap((read) => read(cluster));
  return [...configured, ...declared.filter((pool) => !configured.some(({ name }) => name === pool.name))];
});
