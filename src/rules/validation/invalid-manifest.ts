import type { Cluster } from "../../cluster/cluster.ts";
import { appliedWorkloads, workloadCaveats } from "../../cluster/workloads.ts";
import { compareText } from "../../util/collections.ts";
import type { Resource } from "../../kube/resource.ts";
import { apiSchema } from "../../kube/schema.ts";
import { listOf } from "../../util/wording.ts";
import { type Problem, withCaveats } from "../../model/problem.ts";
import { inputProblems, type Rule } from "../rule.ts";
import { applyProblem } from "../../apiserver/appliers.ts";
import { classConflict } from "../../apiserver/class-conflicts.ts";
import { customVerdicts } from "../../apiserver/crd/index.ts";
import { examine } from "../../apiserver/validation/validate-object.ts";
import { faultProblem } from "../../apiserver/validation/field-errors.ts";
import { updateProblem } from "../../apiserver/update/validate-update.ts";
import { isRefused } from "../../apiserver/validation/refused.ts";
import { serverVersionOf } from "../../apiserver/versions/server-version.ts";
import { projectProblems } from "./app-project.ts";

function* problemsOf(cluster: Cluster, resource: Resource, minor: number): Generator<Problem> {
  const { undecodable, faults } = examine(resource);
  yield* undecodable;
  for (const fault of faults) {
    const { since = 0, until = Infinity, isNewOnly } = fault;
    if (minor >= since && minor <= until && !(isNewOnly && resource.live)) yield faultProblem(resource, fault);
  }
  const refusal = isRefused(resource)
    ? undefined
    : (updateProblem(cluster, resource) ?? applyProblem(cluster, resource));
  if (refusal) yield refusal;
}

export const invalidManifest: Rule = {
  id: "invalid-manifest",
  severity: "error",
  admission: "skip",
  isOfOneField: true,
  baseline: { reportedOnFirstObject: ["namespace"] },
  summary: "The API server would refuse the object.",
  description:
    "A value has the wrong type or form, a required field is missing, two fields contradict each other, an " +
    "immutable field differs from the snapshot's, or a custom resource does not fit its CRD.",
  *check(cluster) {
    yield* inputProblems(cluster, "invalid-manifest");
    const { minor } = serverVersionOf(cluster);
    for (const resource of cluster.applied) yield* problemsOf(cluster, resource, minor);
    yield* customVerdicts(cluster).invalid;
    yield* projectProblems(cluster);
    for (const workload of appliedWorkloads(cluster)) {
      const conflict = classConflict(cluster, workload);
      if (!conflict || isRefused(workload.resource)) continue;
      yield withCaveats(conflict, workloadCaveats(workload));
    }
  },
  coverage(cluster) {
    const { withoutDefinition, withRules, partial } = customVerdicts(cluster);
    const kinds = (names: ReadonlySet<string>): string => listOf([...names].sort(compareText));
    const hasPlaceholders = partial.length > 0 || cluster.applied.some((resource) => examine(resource).isPartial);
    return {
      checked: [`validity (Kubernetes ${apiSchema.version.replace(/\.\d+$/, "")})`],
      notChecked: [
        ...(hasPlaceholders ? ["validity of fields that hold a placeholder"] : []),
        ...(withoutDefinition.size > 0
          ? [`fields of ${kinds(withoutDefinition)}: no CRD schema in the input or the snapshot`]
          : []),
        ...(withRules.size > 0 ? [`CEL and oneOf rules in the CRD of ${kinds(withRules)}`] : []),
      ],
    };
  },
};
