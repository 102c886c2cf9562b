// Which workloads admission judges, and how much a refusal of their pods matters.
import { liveOf } from "../../apiserver/admitted.ts";
import type { Cluster } from "../../cluster/cluster.ts";
import { replicasOf } from "../../cluster/replicas.ts";
import { nameOf } from "../../kube/identity.ts";
import { numberAt, valueAt } from "../../util/json.ts";
import type { Resource } from "../../kube/resource.ts";
import { builtInWorkload, type Workload } from "../../kube/workload.ts";
import { type Problem, withCaveats } from "../../model/problem.ts";
import { changeOf } from "../../apiserver/update/pod-template.ts";
import { ownPods } from "../../scheduler/index.ts";
import { differenceOf, podDifference } from "../../apiserver/update/difference.ts";
import type { Caveat } from "../../model/evidence.ts";

/** Whether the snapshot shows that this apply changes the pod template. */
export function startsRollout(workload: Workload): boolean {
  const old = workload.resource.live && builtInWorkload(workload.resource.live);
  if (!old) return false;
  if (changeOf(workload) !== "same") return true;
  // A setting that is only added matters here, though it does not to placement.
  const added = podDifference(workload.spec, old.spec, [], ["securityContext"]);
  return !!(added ?? differenceOf(workload.spec.securityContext, old.spec.securityContext));
}

/** How many pods the live controller says that it has. */
export function livePodCount(resource: Resource): number | undefined {
  const status = valueAt(liveOf(resource)?.body, "status");
  return numberAt(status, "replicas") ?? numberAt(status, "currentNumberScheduled") ?? numberAt(status, "active");
}

/** Why a refusal does no harm yet, if it does not. */
function reprieveOf(cluster: Cluster, workload: Workload): Caveat | undefined {
  if (workload.inferred) return { kind: "uncertain", detail: workload.inferred };
  if (workload.idle) return { kind: "later", detail: "it makes no pods now" };
  const { resource, controller } = workload;
  if (resource.source === "snapshot")
    return { kind: "later", detail: "it is not in this apply, so this fails when it next makes a pod" };
  const wanted = controller === "DaemonSet" ? 1 : replicasOf(cluster, workload).count;
  const isRunning =
    !!liveOf(resource) &&
    (livePodCount(resource) ?? ownPods(cluster, workload).length) >= wanted &&
    !startsRollout(workload);
  return isRunning
    ? { kind: "later", detail: "its pods keep running, and this fails when one is replaced" }
    : undefined;
}

export function podsOf({ resource, controller }: Workload): string {
  return controller === "Pod" ? `${nameOf(resource)} is` : `the pods of ${nameOf(resource)} are`;
}

export function withReprieve(cluster: Cluster, workload: Workload, problem: Problem): Problem {
  const reprieve = reprieveOf(cluster, workload);
  return withCaveats(problem, reprieve ? [reprieve] : []);
}

export function namespaceCoverage(
  cluster: Cluster,
  type: string,
  what: string,
): { checked?: string[]; notChecked?: string[] } {
  const reason = cluster.snapshot?.unlisted.get(type);
  if (reason !== undefined) return { notChecked: [`${what} in the cluster: ${reason}`] };
  return cluster.manifests.has(type) || cluster.covers(type) ? { checked: [what] } : {};
}
