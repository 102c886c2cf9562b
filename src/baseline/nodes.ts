// A pool whose declaration changes is checked against the new declaration, so its old nodes are made to agree with it.
import { isDeepStrictEqual } from "node:util";
import { Cluster, type ClusterInput } from "../cluster/cluster.ts";
import type { Node, Taint } from "../kube/api.ts";
import { unique } from "../util/collections.ts";
import { is, labelsOf, type Resource } from "../kube/resource.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { ObjectStore } from "../model/store.ts";
import { poolsOf } from "../pools/index.ts";
import type { NodePool } from "../pools/pool.ts";
import { isUnread } from "./removals.ts";

/** The new state of each changed node, by name. It is undefined for a node that is gone. */
type Replacements = ReadonlyMap<string, Resource<Node> | undefined>;

export function withRedeclaredNodes(input: ClusterInput, before: Cluster, cluster = new Cluster(input)): Cluster {
  const { snapshot } = input;
  if (!snapshot) return cluster;
  const replacements = new Map(
    poolsOf(before).flatMap((pool) => {
      const nodes = snapshot.objects.all("Node").filter((node) => pool.owns(node));
      const replaced = nodesAfter(nodes, pool, before, cluster);
      return nodes.flatMap((node, i) => (replaced[i] === node ? [] : [[node.name, replaced[i]] as const]));
    }),
  );
  return replacements.size === 0 ? cluster : new Cluster({ ...input, snapshot: replacing(snapshot, replacements) });
}

function nodesAfter(
  nodes: readonly Resource<Node>[],
  was: NodePool,
  before: Cluster,
  after: Cluster,
): readonly (Resource<Node> | undefined)[] {
  const pools = poolsOf(after);
  const namesakes = pools.filter(({ name }) => name === was.name);
  const now = namesakes.find(({ format }) => format === was.format) ?? namesakes[0];
  if (!now) {
    const { resource } = was.at;
    // A config file that stops describing pools altogether leaves them to the snapshot.
    const isUndescribed = resource ? isUnread(resource, before, after) : after.settings.nodePools.length === 0;
    return nodes.map((node) => (isUndescribed || pools.some((pool) => pool.owns(node)) ? node : undefined));
  }
  if (was.notUnderstood !== undefined || now.notUnderstood !== undefined) return nodes;
  const kept = now.maxNodes < was.maxNodes ? now.maxNodes : Infinity;
  return nodes.map((node, i) => (i < kept && sizesAgree(was, now) ? redeclared(node, was, now) : undefined));
}

/** A pool that changes to another machine size replaces all its nodes. */
function sizesAgree(was: NodePool, now: NodePool): boolean {
  const sizesOf = ({ machines }: NodePool): unknown[] => machines.flatMap(({ size }) => size?.amounts ?? []);
  const [earlier, later] = [sizesOf(was), sizesOf(now)];
  return (
    earlier.length === 0 ||
    later.length === 0 ||
    earlier.some((size) => later.some((other) => isDeepStrictEqual(size, other)))
  );
}

function redeclared(node: Resource<Node>, was: NodePool, now: NodePool): Resource<Node> | undefined {
  const labels = new Map(Object.entries(labelsOf(node)));
  for (const key of unique([...was.labelKeys, ...now.labelKeys])) {
    const [earlier, later] = [was.label(key), now.label(key)];
    const value = labels.get(key);
    if (!later) labels.delete(key);
    if (!later?.values || isDeepStrictEqual(earlier?.values, later.values)) continue;
    if (value !== undefined && later.values.includes(value)) continue;
    const isOfTheMachine = [...now.machines, ...now.zones].some((variant) => variant.labels.has(key));
    const [only, another] = later.values;
    if (only !== undefined && another === undefined && !isOfTheMachine) labels.set(key, only);
    else if (value !== undefined) return undefined;
  }
  const has = (taints: readonly Taint[], { key, value = "", effect }: Taint): boolean =>
    taints.some((taint) => taint.key === key && (taint.value ?? "") === value && taint.effect === effect);
  const { metadata, spec } = node.body;
  const present = spec?.taints ?? [];
  const taints = [
    ...present.filter((taint) => !has(was.taints, taint) || has(now.taints, taint)),
    ...now.taints
      .filter((taint) => !has(was.taints, taint) && !has(present, taint))
      .map(({ key, value, effect }) => ({ key, value, effect })),
  ];
  const relabelled = Object.fromEntries(labels);
  if (isDeepStrictEqual(relabelled, { ...labelsOf(node) }) && isDeepStrictEqual(taints, present)) return node;
  return { ...node, body: { ...node.body, metadata: { ...metadata, labels: relabelled }, spec: { ...spec, taints } } };
}

function replacing(snapshot: Snapshot, nodes: Replacements): Snapshot {
  const isGone = (name: string | undefined): boolean => name !== undefined && nodes.has(name) && !nodes.get(name);
  const resources = snapshot.objects
    .types()
    .flatMap((type) => snapshot.objects.all(type))
    .flatMap((resource): Resource | [] => {
      if (resource.type === "Node" && nodes.has(resource.name)) return nodes.get(resource.name) ?? [];
      return is(resource, "Pod") && isGone(resource.body.spec?.nodeName) ? [] : resource;
    });
  return { ...snapshot, objects: new ObjectStore(resources), listed: new Set([...snapshot.listed, "Node"]) };
}
