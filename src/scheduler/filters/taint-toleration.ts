import { isUnknownAt } from "../../kube/resource.ts";
import { tolerates } from "../taints.ts";
import type { Filter } from "./filter.ts";

const REASONS = ["node(s) had untolerated taint(s)"];

export const taintToleration: Filter = ({ tolerations, nodeName, workload, spec }, { cluster }) => {
  const mayTolerateMore = (): boolean =>
    isUnknownAt(workload.at("tolerations")) ||
    (spec.runtimeClassName !== undefined && !cluster.get("RuntimeClass", undefined, spec.runtimeClassName));
  return ({ taints: all, pool }) => {
    // The kubelet, which alone judges a pod with a node name, minds only NoExecute.
    const taints = all.filter(
      (taint) => (nodeName === undefined || taint.effect === "NoExecute") && tolerates(tolerations, taint) !== "yes",
    );
    if (taints.length === 0) {
      const isOpen = pool?.taintsUnknown && !tolerations.some(({ key, operator }) => !key && operator === "Exists");
      return isOpen ? { kind: "taints", reasons: REASONS, taints, unknown: true } : undefined;
    }
    const unknown = taints.every((taint) => tolerates(tolerations, taint) === "unknown") || mayTolerateMore();
    return { kind: "taints", reasons: REASONS, taints, unknown };
  };
};
