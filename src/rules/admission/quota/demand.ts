// What a workload needs of a quota, and what its old pods give back.
import type { Cluster } from "../../../cluster/cluster.ts";
import { withResourceDefaults } from "../../../cluster/limit-ranges.ts";
import { replicasOf } from "../../../cluster/replicas.ts";
import type { LabelSelector, Pod } from "../../../kube/api.ts";
import { numberAt, valueAt } from "../../../kube/json.ts";
import { addAmounts, type Amounts } from "../../../kube/requests.ts";
import { labelsOf, type Resource } from "../../../kube/resource.ts";
import { selects } from "../../../kube/selector.ts";
import { builtInWorkload, type Workload } from "../../../kube/workload.ts";
import { newClaimsOf } from "../claims.ts";
import { liveOf, livePodCount } from "../subjects.ts";
import { holdsQuota } from "./ledger.ts";
import { claimUsage, NOTHING, podUsage, type Quota } from "./usage.ts";

export interface Demand {
  readonly workload: Workload;
  readonly replicas: number;
  readonly pod: Amounts;
  /** All the pods, and the claims that do not exist yet. */
  readonly total: Amounts;
  /** What the pods that it has now use. */
  readonly held: Amounts;
  readonly oldPod: Amounts;
}

/** `pods` are the snapshot's in that namespace. */
export function demandOf(cluster: Cluster, quota: Quota, workload: Workload, pods: readonly Resource<Pod>[]): Demand {
  const pod = podUsage(cluster, quota, withResourceDefaults(cluster, workload));
  const replicas = replicasAtOnce(cluster, workload);
  const total = addAmounts(new Map(), pod, replicas);
  for (const { claim, count } of newClaimsOf(cluster, workload)) addAmounts(total, claimUsage(cluster, quota, claim), count);
  const live = liveOf(workload.resource);
  return { workload, replicas, pod, total, ...(live ? heldBy(cluster, quota, live, pods, workload) : { held: NOTHING, oldPod: pod }) };
}

function replicasAtOnce(cluster: Cluster, workload: Workload): number {
  // A Job that cannot run all its pods at once runs them in turn.
  if (workload.controller === "Job" || workload.controller === "CronJob") return 1;
  if (workload.controller !== "DaemonSet") return Math.max(workload.idle ? 0 : 1, replicasOf(cluster, workload).count);
  return numberAt(workload.resource.body, "status", "desiredNumberScheduled") ?? 1;
}

export function heldBy(cluster: Cluster, quota: Quota, live: Resource, pods: readonly Resource<Pod>[], workload?: Workload): Pick<Demand, "held" | "oldPod"> {
  const old = builtInWorkload(live) ?? workload;
  if (!old) return { held: NOTHING, oldPod: NOTHING };
  const oldPod = podUsage(cluster, quota, withResourceDefaults(cluster, old));
  const written = live.type === "ReplicationController" || !builtInWorkload(live) ? undefined : valueAt(live.body, "spec", "selector");
  const selector = (written as LabelSelector | undefined) ?? (Object.keys(old.labels).length > 0 ? { matchLabels: old.labels } : undefined);
  const own = pods.filter((pod) => holdsQuota(pod) && (live.type === "Pod" ? pod === live : selects(selector, labelsOf(pod)) === "yes"));
  const held = new Map<string, number>();
  for (const { body } of own) addAmounts(held, podUsage(cluster, quota, body.spec ?? {}));
  if (own.length > 0) return { held, oldPod: podUsage(cluster, quota, own[0]?.body.spec ?? {}) };
  const isBatch = old.controller === "Job" || old.controller === "CronJob";
  return { held: addAmounts(held, oldPod, livePodCount(live) ?? (pods.length > 0 || isBatch ? 0 : old.replicas)), oldPod };
}
