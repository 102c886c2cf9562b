// The claims that a workload's controller creates.
import type { Cluster } from "../cluster/cluster.ts";
import { replicasOf } from "../cluster/replicas.ts";
import type { PersistentVolumeClaim } from "../kube/api.ts";
import { numberAt } from "../util/json.ts";
import type { Field } from "../kube/resource.ts";
import type { Workload } from "../kube/workload.ts";
import { liveOf } from "./admitted.ts";

interface NewClaims {
  readonly claim: PersistentVolumeClaim;
  readonly at: Field;
  /** How many do not exist yet. */
  readonly count: number;
}

/** More replicas than this are not looked up one by one. */
const MOST_LOOKED_UP = 10_000;

export function newClaimsOf(cluster: Cluster, workload: Workload): NewClaims[] {
  const { resource, namespace, claimTemplates, spec } = workload;
  if (claimTemplates.length === 0 && !spec.volumes?.some(({ ephemeral }) => ephemeral)) return [];
  const { count } = replicasOf(cluster, workload);
  const live = liveOf(resource);
  const old = live ? (numberAt(live.body, "spec", "replicas") ?? 1) : 0;
  const start = numberAt(resource.body, "spec", "ordinals", "start") ?? 0;
  const templated = claimTemplates.map(({ claim, at }) => {
    if (live && !cluster.covers("PersistentVolumeClaim")) return { claim, at, count: count - old };
    let existing = 0;
    for (let i = 0; i < Math.min(count, MOST_LOOKED_UP); i++) {
      if (
        cluster.get("PersistentVolumeClaim", namespace, `${claim.metadata?.name ?? ""}-${resource.name}-${start + i}`)
      )
        existing++;
    }
    return { claim, at, count: count - existing };
  });
  const ephemeral = (spec.volumes ?? []).flatMap(({ ephemeral }, i) => {
    const claim = ephemeral?.volumeClaimTemplate;
    return claim
      ? { claim, at: workload.at("volumes", i, "ephemeral", "volumeClaimTemplate"), count: count - old }
      : [];
  });
  return [...templated, ...ephemeral].filter((claims) => claims.count > 0);
}
