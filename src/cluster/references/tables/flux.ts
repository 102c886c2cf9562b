import { FLUX_KUSTOMIZATION, HELM_RELEASE } from "../../../model/applications.ts";
import { valueAt } from "../../../util/json.ts";
import { anyKind, type Edge, type EdgeTable, oneOf } from "../edge.ts";

const CONFIG = oneOf(["ConfigMap", "Secret"]);

const SOURCES = ["GitRepository", "OCIRepository", "HelmRepository", "HelmChart", "Bucket"].map(
  (kind) => `${kind}.source.toolkit.fluxcd.io`,
);
const INSTALLS_NOTHING = { effect: "Flux applies nothing without it", isOftenExternal: true } as const;

const source = (field: string): Edge => ({
  field: `${field}.name`,
  to: oneOf(SOURCES),
  namespaceField: "namespace",
  blocks: "access",
  verb: "takes its files from",
  ...INSTALLS_NOTHING,
});
const secret = (field: string, verb: string): Edge => ({
  field: `${field}.name`,
  to: "Secret",
  blocks: "access",
  verb,
  ...INSTALLS_NOTHING,
});
const login = [secret("spec.secretRef", "logs in with"), secret("spec.certSecretRef", "trusts")];

export const flux: EdgeTable = {
  ...Object.fromEntries(SOURCES.map((type) => [type, login])),
  "HelmChart.source.toolkit.fluxcd.io": [source("spec.sourceRef")],
  [HELM_RELEASE]: [
    source("spec.chartRef"),
    source("spec.chart.spec.sourceRef"),
    {
      field: "spec.valuesFrom.*.name",
      to: CONFIG,
      blocks: "install",
      verb: "takes values from",
      ...INSTALLS_NOTHING,
      key: { field: "valuesKey", byDefault: "values.yaml" },
    },
  ],
  [FLUX_KUSTOMIZATION]: [
    source("spec.sourceRef"),
    secret("spec.decryption.secretRef", "decrypts with"),
    {
      field: "spec.postBuild.substituteFrom.*.name",
      to: CONFIG,
      blocks: "install",
      verb: "takes variables from",
      ...INSTALLS_NOTHING,
    },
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
