import { FLUX_KUSTOMIZATION, HELM_RELEASE } from "../../../model/applications.ts";
import { valueAt } from "../../../util/json.ts";
import { anyKind, type EdgeTable, oneOf } from "../edge.ts";

const CONFIG = oneOf(["ConfigMap", "Secret"]);

export const flux: EdgeTable = {
  [HELM_RELEASE]: [
    {
      field: "spec.valuesFrom.*.name",
      to: CONFIG,
      blocks: "install",
      verb: "takes values from",
      key: { field: "valuesKey", byDefault: "values.yaml" },
    },
  ],
  [FLUX_KUSTOMIZATION]: [
    { field: "spec.postBuild.substituteFrom.*.name", to: CONFIG, blocks: "install", verb: "takes variables from" },
    {
      field: "spec.healthChecks.*.name",
      to: anyKind("v1"),
      namespaceField: "namespace",
      blocks: "health",
      verb: "waits for",
      effect: "the Kustomization never becomes Ready, and whatever depends on it is never applied",
      when: ({ from }) => valueAt(from.body, "spec", "wait") !== true,
    },
  ],
};
