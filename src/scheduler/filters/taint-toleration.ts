// Mirrors pkg/scheduler/framework/plugins/tainttoleration/taint_toleration.go.
import { isUnknownAt } from "../../kube/resource.ts";
import type { PoolTaint } from "../../pools/pool.ts";
import { tolerates } from "../state/taints.ts";
import type { Filter } from "./filter.ts";

const REASONS = ["node(s) had untolerated taint(s)"];

export const taintToleration: Filter = ({ tolerations, nodeName, workload, spec }, { cluster }) => {
  const mayTolerateMore =
    isUnknownAt(workload.at("tolerations")) ||
    (spec.runtimeClassName !== undefined && !cluster.get("RuntimeClass", undefined, spec.runtimeClassName));
  return ({ taints: all, pool }) => {
    const taints: PoolTaint[] = [];
    let isSure = false;
    for (const taint of all) {
      // A pod with a nodeName is checked only by the kubelet, which ignores every effect but NoExecute.
      const answer = nodeName === undefined || taint.effect === "NoExecute" ? tolerates(tolerations, taint) : "yes";
      if (answer !== "yes") taints.push(taint);
      isSure ||= answer === "no";
    }
    if (taints.length > 0) return { kind: "taints", reasons: REASONS, taints, unknown: !isSure || mayTolerateMore };
    const isOpen = pool?.taintsUnknown && !tolerations.some(({ key, operator }) => !key && operator === "Exists");
    return isOpen ? { kind: "taints", reasons: REASONS, taints, unknown: true } : undefined;
  };
};
