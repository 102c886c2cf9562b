// Finds why Karpenter would launch no node for a pod although each label, taken alone, would match.
import { podRequests } from "../../kube/requests.ts";
import type { Workload } from "../../kube/workload.ts";
import { INSTANCE_TYPE } from "../labels.ts";
import { machineNamed } from "../machines/index.ts";
import { sizeOf } from "../machines/machine.ts";
import { requiredTerms, valuesRequired } from "../node-selection.ts";
import { extendedResourcesOf } from "../platforms.ts";
import type { Admission } from "../pool.ts";
import { labelsOfInstance } from "./instances.ts";
import type { Provider } from "./providers.ts";
import { conflictWith, type Requirements } from "./requirements.ts";

/** The extended resources that Karpenter knows a machine to have before it starts. */
const FORESEEN = /^((nvidia|amd)\.com\/gpu|aws\.amazon\.com\/neuron(core)?|habana\.ai\/gaudi|vpc\.amazonaws\.com\/.+)$/;
const LAUNCHES: Admission = { answer: "yes", reason: "" };

export function launchesFor(workload: Workload, requirements: Requirements, provider: Provider): Admission {
  const { spec, controller } = workload;
  // A DaemonSet's pods join the nodes that were launched for others.
  if (controller === "DaemonSet") return LAUNCHES;
  if (requiredTerms(spec).some(({ matchFields }) => matchFields?.length)) {
    return { answer: "no", reason: "Karpenter launches no node for a pod that uses matchFields" };
  }
  for (const key of [INSTANCE_TYPE, `${provider.instancePrefix ?? ""}family`]) {
    const faults = (valuesRequired(spec, key) ?? []).map((name) => whyRuledOut(name, workload, requirements, provider));
    if (faults[0] !== undefined && !faults.includes(undefined)) return { answer: "no", reason: faults[0] };
  }
  const unforeseen = extendedResourcesOf(workload).find((resource) => !FORESEEN.test(resource));
  return unforeseen === undefined
    ? LAUNCHES
    : { answer: "unknown", reason: `Karpenter launches a node for ${unforeseen} only if a NodeOverlay declares it` };
}

/** Says what rules out an instance type or family that the pod names. */
function whyRuledOut(
  name: string,
  { spec }: Workload,
  requirements: Requirements,
  provider: Provider,
): string | undefined {
  const labels = labelsOfInstance(name, provider);
  const [ruledOut] = conflictWith(requirements, labels) ?? [];
  for (const [key, { values: [value = ""] = [] }] of labels) {
    if (key === ruledOut) return `${name} has ${key}=${value}, which the pool rules out`;
    if (valuesRequired(spec, key)?.includes(value) === false)
      return `${name} has ${key}=${value}, which the pod rules out`;
  }
  const size = sizeOf(machineNamed(name), false);
  const [short] =
    [...podRequests(spec)].find(
      ([resource, wanted]) => wanted > (size?.amounts.get(resource) ?? (size?.lacks(resource) ? 0 : Infinity)),
    ) ?? [];
  return short === undefined ? undefined : `${name} has too little ${short}`;
}
