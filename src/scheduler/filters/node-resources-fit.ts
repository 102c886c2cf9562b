import { daemonsBefore } from "../daemons.ts";
import { capacityOf } from "../host.ts";
import type { Filter, Shortage } from "./filter.ts";

/** Up to this share of a machine's upper bound, a pod fits whatever the kubelet reserves. */
const SURE_SHARE = new Map([
  ["cpu", 0.9],
  ["memory", 0.7],
]);

export const nodeResourcesFit: Filter = (pod, world) => (host) => {
  if (!host.size) return undefined;
  const used = world.usage(host.name);
  const daemons = daemonsBefore(pod, host, world.fleet).requests;
  let short: Shortage[] | undefined;
  let tight: Shortage[] | undefined;
  for (const [resource, wanted] of pod.requests) {
    const capacity = capacityOf(host, resource);
    const free = capacity - (used.get(resource) ?? 0) - (daemons.get(resource) ?? 0);
    if (wanted > free) (short ??= []).push({ resource, wanted, free, capacity });
    else if (host.size.isUpperBound && wanted > free - capacity * (1 - (SURE_SHARE.get(resource) ?? 1))) {
      (tight ??= []).push({ resource, wanted, free, capacity });
    }
  }
  const shortages = short ?? tight;
  if (!shortages) return undefined;
  const reasons = shortages.map(({ resource }) => (resource === "pods" ? "Too many pods" : `Insufficient ${resource}`));
  return { kind: "resources", reasons, shortages, unknown: !short };
};
