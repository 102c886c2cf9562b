import type { Root } from "../model/root.ts";
import { Cluster, type ClusterInput } from "./cluster.ts";

/** The sets of roots that share a cluster. */
export function groupRoots(roots: readonly Root[]): Root[][] {
  return [[...roots]];
}

export function clustersOf({ roots, settings, snapshot }: ClusterInput): Cluster[] {
  return groupRoots(roots).map((group) => new Cluster({ roots: group, settings, snapshot }));
}
