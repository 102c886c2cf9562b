// Describes a place where a pod can go. A node is a pool of one, so the filters need not tell the two apart.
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

/** An existing node, a template of the nodes that a pool can add, or a node that a simulation added from one. */
export interface NodeInfo {
  readonly name: string;
  readonly node?: Resource<Node>;
  /** The pool of a template or an added node. An existing node has none. */
  readonly pool?: NodePool;
  /** The template from which a simulation added this node. */
  readonly template?: NodeInfo;
  label(key: string): LabelRange | undefined;
  /** The taints that keep pods off. PreferNoSchedule taints are left out. */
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

/** Stands for the value of a topology label that a node has but the input does not show. No real label has it. */
export const UNKNOWN_DOMAIN = "?";

/** Returns the node's value of a topology key, or undefined if it lacks the label. */
export function domainOf(nodeInfo: NodeInfo, key: string): string | undefined {
  if (!nodeInfo.node && key === HOSTNAME) return nodeInfo.name;
  const range = nodeInfo.label(key);
  if (!range) return isUnknown(key) ? UNKNOWN_DOMAIN : undefined;
  return range.values && range.values.length < 2 ? range.values[0] : UNKNOWN_DOMAIN;
}

/** Returns how much of a resource a node has, or Infinity if that is not known. */
export function capacityOf({ size }: NodeInfo, resource: string): number {
  return size?.amounts.get(resource) ?? (size?.lacks(resource) ? 0 : Infinity);
}
