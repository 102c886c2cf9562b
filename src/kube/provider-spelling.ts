// How Terraform's Kubernetes provider spells the API's fields.

/** Lists whose block is named for one item. The others, such as `match_expressions`, stay plural. */
const SINGULAR = new Set(
  (
    "containers initContainers volumes volumeMounts volumeDevices ports tolerations topologySpreadConstraints " +
    "nodeSelectorTerms volumeClaimTemplates rules subjects httpHeaders readinessGates sysctls options paths " +
    "metrics subsets secrets"
  ).split(" "),
);

/** Objects that are written as a map argument, whose keys are the user's. Any other object is a block. */
const MAPS = new Set(
  (
    "labels annotations nodeSelector matchLabels data stringData binaryData limits requests hard capacity " +
    "parameters volumeAttributes default defaultRequest max min maxLimitRequestRatio"
  ).split(" "),
);

export function providerName(field: string): string {
  if (field === "stringData") return "data";
  const name = SINGULAR.has(field) ? field.slice(0, -1) : field;
  return name.replace(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase();
}

export function isMapArgument(field: string): boolean {
  return MAPS.has(field);
}
