import { Cluster, type ClusterInput } from "../cluster/cluster.ts";
import { groupRoots } from "../sources/grouping/index.ts";
import type { Resource } from "../kube/resource.ts";
import { withRedeclaredNodes } from "./nodes.ts";

const isRedeclaredPool = ({ type, live }: Resource): boolean => type === "NodePool.karpenter.sh" && !!live;

/** With no base revision, only the snapshot's own NodePools show that a pool's declaration changes. */
export function clustersOf({ roots, settings, snapshot }: ClusterInput): Cluster[] {
  return groupRoots({ roots, settings }).map((group) => {
    const input = { roots: group, settings, snapshot };
    const cluster = new Cluster(input);
    if (!cluster.applied.some(isRedeclaredPool)) return cluster;
    const earlier = cluster.roots.map((root) => ({
      ...root,
      resources: root.resources.filter((resource) => !isRedeclaredPool(resource)),
    }));
    return withRedeclaredNodes(input, new Cluster({ ...input, roots: earlier }), cluster);
  });
}
