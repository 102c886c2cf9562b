import { Cluster, type ClusterInput } from "../cluster/cluster.ts";
import type { Resource } from "../kube/resource.ts";
import { withRedeclaredNodes } from "./nodes.ts";

const isRedeclaredPool = ({ type, live }: Resource): boolean => type === "NodePool.karpenter.sh" && !!live;

/**
 * The cluster after the apply, in a run with no base revision. A NodePool that the snapshot has too shows how its
 * declaration changes, and its nodes are made to agree with the new one.
 */
export function clusterAfterApply(input: ClusterInput): Cluster {
  const cluster = new Cluster(input);
  if (!cluster.applied.some(isRedeclaredPool)) return cluster;
  const earlier = cluster.roots.map((root) => ({
    ...root,
    resources: root.resources.filter((resource) => !isRedeclaredPool(resource)),
  }));
  return withRedeclaredNodes(input, new Cluster({ ...input, roots: earlier }), cluster);
}
