// The LimitRanger admission plugin. Mirrors plugin/pkg/admission/limitranger/admission.go in Kubernetes.
import type { Cluster } from "../../cluster/cluster.ts";
import type { PersistentVolumeClaim } from "../../kube/api.ts";
import { fieldOf, type Resource } from "../../kube/resource.ts";
import type { Workload } from "../../kube/workload.ts";
import { getOrCreate, groupBy } from "../../util/collections.ts";
import { memoize } from "../../util/memoize.ts";
import { newClaimsOf } from "../new-claims.ts";
import { isRefused } from "../validation/refused.ts";
import { claimBreaches, type LimitBreach, podBreaches } from "./bounds.ts";
import { limitsIn } from "./defaults.ts";
import { defaultBreaches, podLevelBreaches, podLimitBreaches } from "./invalid-defaults.ts";

/** Keeps one violation for each bound. A LimitRange that is itself refused enforces nothing. */
function certain(all: readonly LimitBreach[]): LimitBreach[] {
  const enforced = all.filter(({ limit, isUnsure }) => !isUnsure && !isRefused(limit.range));
  return [...groupBy(enforced, ({ key }) => key).values()].map(([first]) => first);
}

// Three rules ask about each workload, so the answer is kept.
const violationsByWorkload = memoize<Cluster, Map<Workload, LimitBreach[]>>(() => new Map());

/** Why the namespace's LimitRanges refuse the workload's pods, or the claims that its controller creates. */
export function workloadLimitViolations(cluster: Cluster, workload: Workload): readonly LimitBreach[] {
  if (limitsIn(cluster, workload.namespace).limits.length === 0) return [];
  return getOrCreate(violationsByWorkload(cluster), workload, () =>
    certain([
      ...[defaultBreaches, podLevelBreaches, podLimitBreaches, podBreaches].flatMap((find) => find(cluster, workload)),
      ...newClaimsOf(cluster, workload).flatMap(({ claim, at }) =>
        claimBreaches(cluster, workload.namespace, claim, at),
      ),
    ]),
  );
}

export function claimLimitViolations(cluster: Cluster, claim: Resource<PersistentVolumeClaim>): readonly LimitBreach[] {
  return certain(claimBreaches(cluster, claim.namespace ?? "", claim.body, fieldOf(claim)));
}
