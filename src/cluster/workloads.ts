import { typeOf } from "../kube/identity.ts";
import { listAt, textAt } from "../util/json.ts";
import { memoize } from "../util/memoize.ts";
import type { Resource } from "../kube/resource.ts";
import { builtInWorkload, type Workload, WORKLOAD_KINDS } from "../kube/workload.ts";
import type { Cluster } from "./cluster.ts";
import { adjusted, customWorkloads } from "./custom-workloads/index.ts";
import { inferredWorkloads } from "./custom-workloads/values.ts";
import type { Caveat } from "../model/evidence.ts";

/**
 * The workloads that the manifests define, in order, then those inferred from remote charts. Of one that is defined
 * twice, the last counts. One resource may give several.
 */
export const appliedWorkloads = memoize((cluster: Cluster): Workload[] => [
  ...cluster.applied
    .filter((resource) => resource.body.metadata?.name === undefined || cluster.manifests.find(resource) === resource)
    .flatMap(
      (resource) =>
        builtInWorkload(resource) ?? (resource.type.includes(".") ? customWorkloads(cluster, resource) : []),
    )
    .flatMap((workload) => adjusted(cluster, workload)),
  ...releasesOf(cluster).flatMap(releaseWorkloads),
]);

export const releasesOf = memoize(({ roots }: Cluster) => roots.flatMap(({ releases = [] }) => releases));

export const releaseWorkloads = memoize(inferredWorkloads);

/** The workloads that only the snapshot has. Pods whose controller it lacks stand for themselves. */
export const runningWorkloads = memoize((cluster: Cluster): Workload[] =>
  WORKLOAD_KINDS.flatMap((kind) => cluster.all(kind))
    .filter((resource) => resource.source === "snapshot" && !hasFinished(resource) && !hasKnownOwner(cluster, resource))
    .flatMap((resource) => builtInWorkload(resource) ?? []),
);

/** The workloads that rules judge. */
export const workloadsOf = memoize((cluster: Cluster): Workload[] =>
  cluster.judgesRunning ? [...appliedWorkloads(cluster), ...runningWorkloads(cluster)] : appliedWorkloads(cluster),
);

/** Of a Pod or a Job. One that failed has no completionTime. */
export function hasFinished({ body }: Resource): boolean {
  const isEnd = (condition: unknown): boolean =>
    /^(Complete|Failed)$/.test(textAt(condition, "type") ?? "") && textAt(condition, "status") === "True";
  return (
    /^(Succeeded|Failed)$/.test(textAt(body, "status", "phase") ?? "") ||
    textAt(body, "status", "completionTime") !== undefined ||
    listAt(body, "status", "conditions").some(isEnd)
  );
}

function hasKnownOwner(cluster: Cluster, { body, namespace }: Resource): boolean {
  return (body.metadata?.ownerReferences ?? []).some(({ apiVersion = "", kind = "", name = "" }) => {
    const type = typeOf(apiVersion, kind);
    return (
      WORKLOAD_KINDS.includes(type) &&
      !!(cluster.get(type, namespace, name) ?? cluster.removed.get(type, namespace, name))
    );
  });
}

/** A fault stops no pod for certain if the pod template is only inferred, or if the workload runs no pods now. */
export function workloadCaveats({ inferred, idle }: Workload): Caveat[] {
  if (inferred) return [{ kind: "inferred" }];
  return idle ? [{ kind: "later" }] : [];
}
