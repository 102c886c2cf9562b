import type { Cluster } from "../../cluster/cluster.ts";
import { unique } from "../../util/collections.ts";
import { listOf } from "../../util/wording.ts";
import type { Coverage } from "../rule.ts";

/** The summary's line for names of a platform kind that only a snapshot could confirm. */
export function platformCoverage(cluster: Cluster, kind: string, names: readonly string[]): Coverage {
  if (names.length === 0 || cluster.covers(kind)) return {};
  const reason = cluster.snapshot
    ? (cluster.snapshot.unlisted.get(kind) ?? `the snapshot has no ${kind}`)
    : "there is no snapshot";
  return { notChecked: [`whether the cluster has ${kind} ${listOf(unique(names))}: ${reason}`] };
}
