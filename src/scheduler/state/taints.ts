import type { Node, Taint, Toleration } from "../../kube/api.ts";
import { type Answer, some, textEquals } from "../../kube/unknown.ts";
import { isStartupTaint } from "../../pools/taints.ts";

export const CORDON: Taint = { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" };

/** The taint that pkg/controller/nodelifecycle/node_lifecycle_controller.go sets for each node condition. */
export const CONDITION_TAINTS = [
  { type: "Ready", status: "False", key: "node.kubernetes.io/not-ready" },
  { type: "Ready", status: "Unknown", key: "node.kubernetes.io/unreachable" },
  { type: "MemoryPressure", status: "True", key: "node.kubernetes.io/memory-pressure" },
  { type: "DiskPressure", status: "True", key: "node.kubernetes.io/disk-pressure" },
  { type: "PIDPressure", status: "True", key: "node.kubernetes.io/pid-pressure" },
  { type: "NetworkUnavailable", status: "True", key: "node.kubernetes.io/network-unavailable" },
] as const;

const LEAVING =
  /^(ToBeDeletedByClusterAutoscaler$|karpenter\.sh\/disrupt|aws-node-termination-handler\/|cloud\.google\.com\/impending-node-termination$|node\.(cloudprovider\.)?kubernetes\.io\/(out-of-service|shutdown|unschedulable)$)/;

/** Whether the taint tells of the node's health, start or shutdown rather than of what the node is for. */
export function isTransient(taint: Taint): boolean {
  return (
    CONDITION_TAINTS.some(({ key }) => key === taint.key) || LEAVING.test(taint.key ?? "") || isStartupTaint(taint)
  );
}

export function repels({ effect }: Taint): boolean {
  return effect === "NoSchedule" || effect === "NoExecute";
}

/** Lists the taints that keep pods off a node. A bad condition counts even if its taint has not been set yet. */
export function taintsOfNode({ spec, status }: Node): Taint[] {
  const written = (spec?.taints ?? []).filter(repels);
  const implied = CONDITION_TAINTS.filter(
    (bad) =>
      status?.conditions?.some(({ type, status }) => type === bad.type && status === bad.status) &&
      !written.some(({ key }) => key === bad.key),
  );
  return [...written, ...implied.map(({ key }) => ({ key, effect: "NoSchedule" }))];
}

export function tolerates(tolerations: readonly Toleration[], taint: Taint): Answer {
  return some(tolerations, ({ key, operator, value = "", effect }) => {
    const byKey = key ? textEquals(key, taint.key ?? "") : "yes";
    if (byKey === "no") return byKey;
    const byValue = operator === "Exists" ? "yes" : textEquals(value, taint.value ?? "");
    const byEffect = effect ? textEquals(effect, taint.effect ?? "") : "yes";
    if (byValue === "no" || byEffect === "no") return "no";
    return byKey === "yes" && byValue === "yes" && byEffect === "yes" ? "yes" : "unknown";
  });
}

export function tolerationFor({ key, value, effect }: Taint): Toleration {
  return value ? { key, operator: "Equal", value, effect } : { key, operator: "Exists", effect };
}

export function formatTaint({ key = "", value, effect = "" }: Taint): string {
  return `${key}${value ? `=${value}` : ""}:${effect}`;
}

const exists = (effect: string, ...names: string[]): Toleration[] =>
  names.map((name) => ({ key: `node.kubernetes.io/${name}`, operator: "Exists", effect }));

/** Lists the tolerations that admission adds to every pod, and those that the DaemonSet controller adds to its own. */
export function automaticTolerations(isDaemon: boolean, hostNetwork = false): Toleration[] {
  const ofEveryPod = exists("NoExecute", "not-ready", "unreachable");
  if (!isDaemon) return ofEveryPod;
  const network = hostNetwork ? ["network-unavailable"] : [];
  return [
    ...ofEveryPod,
    ...exists("NoSchedule", "disk-pressure", "memory-pressure", "pid-pressure", "unschedulable", ...network),
  ];
}
