import type { Cluster } from "../cluster/cluster.ts";
import { memoize } from "../util/memoize.ts";
import { clusterApiPools } from "./cluster-api.ts";
import { configPools } from "./config.ts";
import { eksctlPools } from "./eksctl.ts";
import { karpenterPools } from "./karpenter/index.ts";
import { kindPools } from "./kind.ts";
import { kopsPools } from "./kops.ts";
import { poolsNotUnderstood } from "./not-understood.ts";
import type { NodePool } from "./pool.ts";
import { terraformAksPools } from "./terraform/aks.ts";
import { terraformEksPools } from "./terraform/eks.ts";
import { terraformGkePools } from "./terraform/gke.ts";
import { otherTerraformPools } from "./terraform/others.ts";

const READERS: readonly ((cluster: Cluster) => NodePool[])[] = [
  karpenterPools,
  clusterApiPools,
  eksctlPools,
  kopsPools,
  kindPools,
  terraformEksPools,
  terraformGkePools,
  terraformAksPools,
  otherTerraformPools,
  poolsNotUnderstood,
];

/** Reads every declared pool. A pool in the config file replaces any other of the same name. */
export const poolsOf = memoize((cluster: Cluster): NodePool[] => {
  const configured = configPools(cluster);
  const declared = READERS.flatMap((read) => read(cluster));
  return [...configured, ...declared.filter((pool) => !configured.some(({ name }) => name === pool.name))];
});
