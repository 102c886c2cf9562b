// Not one of the scheduler's filters: whether a pool would give the node at all.
import { formatAmount } from "../../kube/quantity.ts";
import { count } from "../../util/wording.ts";
import { HOSTNAME } from "../../pools/labels.ts";
import type { NodePool } from "../../pools/pool.ts";
import { isOffer } from "../host.ts";
import { acceptedValues } from "../node-terms.ts";
import { siblingsOf } from "../ownership.ts";
import type { Pod } from "../pod.ts";
import type { World } from "../world.ts";
import type { Filter, Rejection } from "./filter.ts";

const refusal = (why: string, isFull: boolean, unknown = false): Rejection => {
  return { kind: "pool", reasons: [why], why, isFull, unknown };
};

export const poolGrowth: Filter = (pod, world) => {
  if (world.fleet.offers.length === 0) return undefined;
  return (host) => {
    const { pool } = host;
    if (!pool) return undefined;
    const admission = pool.admits?.(pod.workload);
    if (admission?.answer === "no") return refusal(admission.reason, false);
    if (pod.workload.controller === "DaemonSet") return undefined;
    if (isOffer(host) && roomIn(pool, world) <= 0) {
      return refusal(`it cannot grow past ${count(pool.maxNodes, "node")}`, true);
    }
    if (isOffer(host) && hasUsedEveryName(pod, world)) return refusal("the pod is pinned to a node by name", false);
    const limit = exceededLimit(pod, pool, world);
    if (limit) return refusal(`it cannot grow past ${limit}`, true);
    return admission?.answer === "unknown" ? refusal(admission.reason, false, true) : undefined;
  };
};

/** How many more nodes the pool can add. */
export function roomIn(pool: NodePool, world: World): number {
  if (pool.maxNodes === Infinity) return Infinity;
  return pool.maxNodes - world.fleet.nodesOf(pool).length - world.added.filter((host) => host.pool === pool).length;
}

function hasUsedEveryName(pod: Pod, world: World): boolean {
  const names = acceptedValues(pod.nodeTerms, HOSTNAME);
  if (!names) return false;
  return new Set(siblingsOf(pod, world).map(({ host }) => host)).size >= names.length;
}

/** A node that is added counts with what its pods request, the least that it can have. */
function exceededLimit(pod: Pod, pool: NodePool, world: World): string | undefined {
  for (const [resource, limit] of pool.limits ?? []) {
    const amounts = [
      pod.requests,
      ...world.fleet.nodesOf(pool).map(({ size }) => size?.amounts),
      ...world.added.filter((host) => host.pool === pool).map(({ name }) => world.usage(name)),
    ];
    const total = amounts.reduce((sum, entry) => sum + (entry?.get(resource) ?? 0), 0);
    if (total > limit || (limit === 0 && resource === "cpu"))
      return `${formatAmount(resource, limit)} ${resource} in all`;
  }
  return undefined;
}
