// Mirrors pkg/scheduler/framework/plugins/noderesources/fit.go.
import { daemonPodsOn } from "../state/daemon-pods.ts";
import { capacityOf } from "../state/node-info.ts";
import type { Filter, Shortage } from "./filter.ts";

/** Up to this share of a machine's upper bound, a pod fits whatever the kubelet reserves. */
const SURE_SHARE = new Map([
  ["cpu", 0.9],
  ["memory", 0.7],
]);

export const nodeResourcesFit: Filter = (pod, state) => (nodeInfo) => {
  if (!nodeInfo.size) return undefined;
  const used = state.usage(nodeInfo.name);
  const daemons = daemonPodsOn(pod, nodeInfo, state.inventory).requests;
  let short: Shortage[] | undefined;
  let tight: Shortage[] | undefined;
  for (const [resource, wanted] of pod.requests) {
    const capacity = capacityOf(nodeInfo, resource);
    const free = capacity - (used.get(resource) ?? 0) - (daemons.get(resource) ?? 0);
    if (wanted > free) (short ??= []).push({ resource, wanted, free, capacity });
    else if (nodeInfo.size.isUpperBound && wanted > free - capacity * (1 - (SURE_SHARE.get(resource) ?? 1))) {
      (tight ??= []).push({ resource, wanted, free, capacity });
    }
  }
  const shortages = short ?? tight;
  if (!shortages) return undefined;
  const reasons = shortages.map(({ resource }) => (resource === "pods" ? "Too many pods" : `Insufficient ${resource}`));
  return { kind: "resources", reasons, shortages, unknown: !short };
};
