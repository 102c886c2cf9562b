import { inputProblems, type Rule } from "../rule.ts";
import { customVerdicts } from "../../apiserver/crd/index.ts";
import { examine } from "../../apiserver/validation/validate-object.ts";

export const unknownField: Rule = {
  id: "unknown-field",
  severity: "error",
  admission: "skip",
  isOfOneField: true,
  baseline: { needsNoCause: true },
  summary: "An object has a field that its API does not.",
  description:
    "kubectl refuses the object, and an applier that does not validate drops the field. It is an error if the " +
    "field is a misspelt or mis-indented known one, and a warning if a newer Kubernetes or CRD might have it.",
  check: (cluster) => [
    ...inputProblems(cluster, "unknown-field"),
    ...cluster.applied.flatMap((resource) => examine(resource).unknownFields),
    ...customVerdicts(cluster).unknownFields,
  ],
};
