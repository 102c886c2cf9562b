// Azure Kubernetes Service runs the admission plugins PodTolerationRestriction and PodNodeSelector (the AKS FAQ).
// It does not taint Windows nodes, which scheduler/explain/operating-system.ts sees from the nodes themselves.
import { labelsOf } from "../../kube/resource.ts";
import { DEFAULT_TOLERATIONS, type Platform } from "./platform.ts";

export const aks: Platform = {
  name: "aks",
  title: "AKS",
  isShownBy: (node) => ["agentpool", "cluster"].some((key) => `kubernetes.azure.com/${key}` in labelsOf(node)),
  tolerationsAnnotation: DEFAULT_TOLERATIONS,
  nodeSelectorAnnotation: "scheduler.alpha.kubernetes.io/node-selector",
};
