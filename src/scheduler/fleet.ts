// The nodes that there are and that pools can add.
import type { Cluster } from "../cluster/cluster.ts";
import { workloadsOf } from "../cluster/workloads.ts";
import type { Node } from "../kube/api.ts";
import { getOrCreate, groupBy, memoize } from "../kube/collections.ts";
import { fixedOrigin } from "../kube/origin.ts";
import { fieldOf, labelsOf, type Resource } from "../kube/resource.ts";
import { requirementsOf, selects } from "../kube/selector.ts";
import { poolsOf } from "../pools/index.ts";
import { HOSTNAME, isWellKnown, UNKNOWN, ZONE } from "../pools/labels.ts";
import { managedGroupOf } from "../pools/managed-groups.ts";
import type { NodePool } from "../pools/pool.ts";
import { type Host, hostOfNode } from "./host.ts";
import { offersOf } from "./offers.ts";
import { isTransient } from "./taints.ts";

export class Fleet {
  readonly offers: readonly Host[];
  private readonly byName: ReadonlyMap<string, Host>;
  private readonly members = new Map<NodePool, Host[]>();

  constructor(
    readonly cluster: Cluster,
    readonly nodes: readonly Host[],
    readonly pools: readonly NodePool[],
    /** Nothing is known of the nodes, so its one pool gives whatever a pod asks for. */
    readonly isBlind = false,
  ) {
    this.byName = new Map(nodes.map((host) => [host.name, host]));
    const context = {
      knowsNodes: !isBlind && knowsNodes(cluster),
      topologyKeys: pools.length > 0 && !isBlind ? topologyKeysOf(cluster) : [],
      without: isBlind ? [] : cluster.settings.without,
    };
    this.offers = pools.flatMap((pool, id) => (pool.notUnderstood ? [] : offersOf(pool, id, context)));
  }

  node(name: string): Host | undefined {
    return this.byName.get(name);
  }

  nodesOf(pool: NodePool): readonly Host[] {
    return getOrCreate(this.members, pool, () => this.nodes.filter(({ node }) => node && pool.owns(node)));
  }

  poolOf({ node, pool }: Host): NodePool | undefined {
    return node ? this.pools.find((candidate) => candidate.owns(node)) : pool;
  }
}

export function knowsNodes(cluster: Cluster): boolean {
  return cluster.covers("Node");
}

export function isTakenAway({ settings }: Cluster, node: Resource<Node>): boolean {
  return settings.without.some((selector) => selects(selector, labelsOf(node)) === "yes");
}

/** A Node that only a manifest has is not a machine. */
export const existingNodes = memoize((cluster: Cluster): Resource<Node>[] =>
  cluster.all("Node").filter(({ source, live }) => source === "snapshot" || live),
);

export const fleetOf = memoize((cluster: Cluster): Fleet => {
  const pools = poolsOf(cluster);
  if (!knowsNodes(cluster) && pools.length === 0) return blindFleetOf(cluster);
  const nodes = existingNodes(cluster).filter((node) => !isTakenAway(cluster, node));
  const remaining = pools.filter((pool) => !isPoolTakenAway(cluster, pool));
  return new Fleet(cluster, nodes.map(hostOfNode), remaining);
});

/** A declaration may not show the label by which `--without` names the pool, but its nodes do. */
function isPoolTakenAway(cluster: Cluster, pool: NodePool): boolean {
  return cluster.settings.without.some((selector) => {
    if (requirementsOf(selector).some(({ key = "" }) => isWellKnown(key))) return false;
    const nodes = existingNodes(cluster).filter((node) => pool.owns(node));
    const isUndeclared = requirementsOf(selector).some(({ key = "" }) => (pool.label(key)?.values?.length ?? 0) < 2);
    return isUndeclared && nodes.length > 0 && nodes.every((node) => selects(selector, labelsOf(node)) === "yes");
  });
}

const UNLIMITED = {
  labelKeys: [],
  machines: [{ name: "", labels: new Map() }],
  zones: [{ name: "", labels: new Map() }],
  taints: [],
  maxNodes: Infinity,
  owns: () => false,
} satisfies Partial<NodePool>;

/** What does not fit here contradicts itself. */
export const blindFleetOf = memoize((cluster: Cluster): Fleet => {
  const at = { origin: fixedOrigin({ file: "", line: 1, column: 1 }), path: [] };
  const anything = { open: "chosen", mayBeAbsent: true } as const;
  return new Fleet(cluster, [], [{ ...UNLIMITED, name: "any node", format: "", at, label: () => anything }], true);
});

/** The next node of a Karpenter pool need not be of the same machine, zone or market as the last. */
const CHOSEN_BY_KARPENTER = /\/(zone|arch|capacity-type|instance-[\w-]+|sku-[\w-]+)$/;

/** With a pool for each managed node group that the nodes' labels show and nothing declares; undefined if none. */
export const presumedFleetOf = memoize((cluster: Cluster): Fleet | undefined => {
  const fleet = fleetOf(cluster);
  const declared = poolsOf(cluster).filter((pool) => !pool.notUnderstood);
  const members = existingNodes(cluster).flatMap((node) => {
    const group = managedGroupOf(node);
    return group && !declared.some((pool) => pool.owns(node)) ? [{ group, node }] : [];
  });
  const kindOf = ({ group, node }: (typeof members)[number]): string =>
    [group.name, labelsOf(node)[ZONE], node.body.status?.allocatable?.cpu, node.body.spec?.taints?.length].join();
  const presumed = [...groupBy(members, kindOf).values()].map(([{ group, node }]): NodePool => {
    const host = hostOfNode(node);
    const isKarpenter = group.label.startsWith("karpenter.sh/");
    return {
      ...UNLIMITED,
      name: group.name,
      format: "managed group",
      at: fieldOf(node, "metadata", "labels", group.label),
      label: (key) => (key === HOSTNAME || (isKarpenter && CHOSEN_BY_KARPENTER.test(key)) ? UNKNOWN : host.label(key)),
      machines: [{ name: "", labels: new Map(), size: isKarpenter ? undefined : host.size }],
      taints: host.taints.filter((taint) => !isTransient(taint)),
    };
  });
  return presumed.length > 0 ? new Fleet(cluster, fleet.nodes, [...fleet.pools, ...presumed]) : undefined;
});

/** Why there are plainly more nodes than the known ones, if that is so. */
export function whyIncomplete({ cluster, pools }: Fleet): string | undefined {
  const opaque = pools.find((pool) => pool.notUnderstood);
  if (opaque) return `pool ${opaque.name} (${opaque.format}) may give other nodes: ${opaque.notUnderstood ?? ""}`;
  if (knowsNodes(cluster) || !pools.every((pool) => pool.needsOtherNodes)) return undefined;
  return "only Karpenter pools are declared, and Karpenter itself runs on other nodes; a snapshot would show them";
}

const topologyKeysOf = memoize((cluster: Cluster): string[] => {
  const keys = workloadsOf(cluster).flatMap(({ spec: { affinity, topologySpreadConstraints = [] } }) => [
    ...topologySpreadConstraints,
    ...(affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
    ...(affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
  ]);
  return [...new Set(keys.map(({ topologyKey = "" }) => topologyKey))];
});
