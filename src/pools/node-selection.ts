import type { NodeSelectorTerm, PodSpec } from "../kube/api.ts";
import { own } from "../util/json.ts";

export function requiredTerms({ affinity }: PodSpec): readonly NodeSelectorTerm[] {
  return affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
}

/** Lists the values of a label to which a pod confines itself. It is undefined if the pod can run with others. */
export function valuesRequired(spec: PodSpec, key: string): readonly string[] | undefined {
  const selected = own(spec.nodeSelector, key);
  if (selected !== undefined) return [selected];
  const named = requiredTerms(spec).map(
    ({ matchExpressions }) => matchExpressions?.find((term) => term.key === key && term.operator === "In")?.values,
  );
  return named.length > 0 && named.every((values) => values !== undefined) ? named.flat() : undefined;
}
