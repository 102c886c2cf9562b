import type { Cluster } from "../../cluster/cluster.ts";
import { limitsIn } from "../../cluster/limit-ranges.ts";
import { getOrCreate, groupBy } from "../../util/collections.ts";
import { nameOf } from "../../kube/identity.ts";
import { memoize } from "../../util/memoize.ts";
import { fieldOf } from "../../kube/resource.ts";
import type { Workload } from "../../kube/workload.ts";
import type { Problem } from "../../model/problem.ts";
import type { Rule } from "../rule.ts";
import { differenceOf } from "../validation/difference.ts";
import { isRefused } from "../validation/refused.ts";
import { newClaimsOf } from "./claims.ts";
import { claimBreaches, type LimitBreach, podBreaches } from "./limit-breaches.ts";
import { defaultBreaches, podLevelBreaches, podLimitBreaches } from "./limit-defaults.ts";
import { admittedWorkloads, namespaceCoverage, podsOf, withReprieve } from "./subjects.ts";

/** One problem for all that is wrong with a pod or a claim. `refused` ends in "is" or "are". */
function problemOf(refused: string, all: readonly LimitBreach[]): Problem | undefined {
  const valid = all.filter(({ limit }) => !isRefused(limit.range));
  const [first, ...others] = [
    ...groupBy(
      valid.filter(({ isUnsure }) => !isUnsure),
      ({ key }) => key,
    ).values(),
  ].map(([breach]) => breach);
  if (!first) return undefined;
  const { range } = first.limit;
  return {
    at: first.at,
    message: `${refused} refused by ${nameOf(range)}: ${first.says}`,
    details: others.map(({ says }) => `also, ${says}`),
    related: range.source === "manifest" ? [{ at: first.bound, message: "set here" }] : [],
    help: first.help,
    kubernetes: first.kubernetes,
    target: range,
    key: first.key,
  };
}

// Placement and the quota rule ask too. Null stands for a workload that passed.
const judged = memoize<Cluster, Map<Workload, Problem | null>>(() => new Map());

export function limitRangeProblem(cluster: Cluster, workload: Workload): Problem | undefined {
  if (limitsIn(cluster, workload.namespace).limits.length === 0) return undefined;
  return getOrCreate(judged(cluster), workload, () => judge(cluster, workload) ?? null) ?? undefined;
}

function judge(cluster: Cluster, workload: Workload): Problem | undefined {
  const claims = newClaimsOf(cluster, workload).flatMap(({ claim, at }) =>
    claimBreaches(cluster, workload.namespace, claim, at),
  );
  return problemOf(podsOf(workload), [
    ...[defaultBreaches, podLevelBreaches, podLimitBreaches, podBreaches].flatMap((find) => find(cluster, workload)),
    ...claims,
  ]);
}

export const limitRange: Rule = {
  id: "limit-range",
  severity: "error",
  admission: "deny",
  summary: "A LimitRange in the namespace refuses the pods or a claim.",
  description:
    "A request or a limit is outside the range's min, max or ratio, or a request is above the default limit that " +
    "the range fills in. A controller is accepted, and then none of its pods is.",
  *check(cluster) {
    for (const workload of admittedWorkloads(cluster)) {
      const problem = limitRangeProblem(cluster, workload);
      if (problem) yield withReprieve(cluster, workload, problem);
    }
    for (const claim of cluster.manifests.all("PersistentVolumeClaim")) {
      const isUnchanged = claim.live && !differenceOf(claim.body.spec?.resources, claim.live.body.spec?.resources);
      if (isUnchanged || isRefused(claim)) continue;
      const problem = problemOf(
        `${nameOf(claim)} is`,
        claimBreaches(cluster, claim.namespace ?? "", claim.body, fieldOf(claim)),
      );
      if (problem) yield problem;
    }
  },
  coverage: (cluster) => namespaceCoverage(cluster, "LimitRange", "limit ranges"),
};
