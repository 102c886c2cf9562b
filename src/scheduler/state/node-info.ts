// Where a pod can go. A node is a pool of one, so the filters need not tell the two apart.
import type { Node } from "../../kube/api.ts";
import { memoize } from "../../util/memoize.ts";
import { amountsOf } from "../../kube/requests.ts";
import { labelsOf, type Resource } from "../../kube/resource.ts";
import { isUnknown } from "../../kube/unknown.ts";
import { COMPUTE_TYPE } from "../../pools/eks.ts";
import { HOSTNAME } from "../../pools/labels.ts";
import type { LabelRange, NodePool, PoolTaint, Size } from "../../pools/pool.ts";
import { NODE_NAME } from "./node-terms.ts";
import { taintsOfNode } from "./taints.ts";

/** A node; an offer, which is one kind of node that a pool can add; or a node that a simulation added from an offer. */
export interface NodeInfo {
  readonly name: string;
  readonly node?: Resource<Node>;
  /** Set unless it is an existing node. */
  readonly pool?: NodePool;
  /** Of an added node. */
  readonly template?: NodeInfo;
  label(key: string): LabelRange | undefined;
  /** Only those that keep pods off. */
  readonly taints: readonly PoolTaint[];
  readonly size: Size | undefined;
}

export const nodeInfoOf = memoize((node: Resource<Node>): NodeInfo => {
  const labels = new Map(Object.entries(labelsOf(node)).map(([key, value]) => [key, { values: [value] }]));
  labels.set(NODE_NAME, { values: [node.name] });
  const { allocatable, capacity } = node.body.status ?? {};
  const amounts = amountsOf(allocatable ?? capacity);
  return {
    name: node.name,
    node,
    label: (key) => labels.get(key),
    taints: taintsOfNode(node.body),
    size: amounts.size > 0 ? { amounts, isUpperBound: false, lacks: (resource) => resource !== "pods" } : undefined,
  };
});

export function isFargate(nodeInfo: NodeInfo): boolean {
  return nodeInfo.label(COMPUTE_TYPE)?.values?.includes("fargate") ?? false;
}

export function isTemplate({ node, template }: NodeInfo): boolean {
  return !node && !template;
}

/** The domain of a host that has the label, with a value that cannot be told. No label can have this value. */
export const UNKNOWN_DOMAIN = "?";

/** The host's value of a topology key; undefined if it lacks the label. */
export function domainOf(nodeInfo: NodeInfo, key: string): string | undefined {
  if (!nodeInfo.node && key === HOSTNAME) return nodeInfo.name;
  const range = nodeInfo.label(key);
  if (!range) return isUnknown(key) ? UNKNOWN_DOMAIN : undefined;
  return range.values && range.values.length < 2 ? range.values[0] : UNKNOWN_DOMAIN;
}

/** How much of a resource a host has; Infinity if that is not known. */
export function capacityOf({ size }: NodeInfo, resource: string): number {
  return size?.amounts.get(resource) ?? (size?.lacks(resource) ? 0 : Infinity);
}
