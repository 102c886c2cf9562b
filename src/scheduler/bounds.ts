// Proofs that some pods cannot all be placed, in any order.
import { groupBy, unique } from "../util/collections.ts";
import { memoizeLocally } from "../util/memoize.ts";
import { HOSTNAME } from "../pools/labels.ts";
import { daemonsBefore } from "./daemons.ts";
import { roomIn } from "./filters/pool-growth.ts";
import { capacityOf, domainOf, type Host } from "./host.ts";
import { type Eligible, eligibleFor } from "./judge.ts";
import { repelsPeer } from "./pod-terms.ts";
import type { Pod } from "./pod.ts";
import { clashes, hostPortsOf } from "./ports.ts";
import { searchPlacement } from "./search.ts";
import type { World } from "./world.ts";

const MOST_TRIED = 20;

export function isImpossible(pods: readonly Pod[], world: World): boolean {
  const byHosts = groupBy(pods, (pod) => eligibleFor(pod, world));
  const sets = [...byHosts.keys()];
  const all = { nodes: unique(sets.flatMap((s) => s.nodes)), offers: unique(sets.flatMap((s) => s.offers)) };
  const isOverfull = (hosts: Pick<Eligible, "nodes" | "offers">): boolean => {
    const within = new Set([...hosts.nodes, ...hosts.offers]);
    const confined = [...byHosts].flatMap(([{ nodes, offers }, group]) =>
      [...nodes, ...offers].every((host) => within.has(host)) ? group : [],
    );
    return lacksResources(confined, hosts, world) || lacksNodes(confined, hosts, world);
  };
  // Spread and affinity depend on the order of the pods, which the search does not vary.
  const relax = memoizeLocally((pod: Pod): Pod => ({ ...pod, spreads: [], affinity: [] }));
  return (
    [all, ...sets.slice(0, MOST_TRIED)].some(isOverfull) || searchPlacement(pods.map(relax), world) === "impossible"
  );
}

type Hosts = Pick<Eligible, "nodes" | "offers">;

/** The sum over the hosts, with each pool grown to its maximum from its best offer. */
function sumOver({ nodes, offers }: Hosts, world: World, measure: (host: Host) => number): number {
  const growth = [...groupBy(offers, ({ pool }) => pool)].map(([pool, kinds]) => {
    const [room, best] = [pool ? roomIn(pool, world) : 0, Math.max(...kinds.map(measure))];
    return room > 0 && best > 0 ? room * best : 0;
  });
  return [...nodes.map(measure), ...growth].reduce((sum, amount) => sum + amount, 0);
}

/** Counted in slices of one pod's size, which sees that three nodes with 3 CPUs free hold only three pods of 2. */
function lacksResources(pods: readonly Pod[], hosts: Hosts, world: World): boolean {
  const [any] = pods;
  if (!any) return false;
  return unique(pods.flatMap(({ requests }) => [...requests.keys()])).some((resource) => {
    const amounts = pods.map(({ requests }) => requests.get(resource) ?? 0).filter((amount) => amount > 0);
    const free = (host: Host): number =>
      capacityOf(host, resource) -
      (world.usage(host.name).get(resource) ?? 0) -
      (daemonsBefore(any, host, world.fleet).requests.get(resource) ?? 0);
    const largest = unique(amounts).sort((a, b) => b - a);
    return [1, ...largest.slice(0, MOST_TRIED)].some(
      (slice) =>
        amounts.reduce((sum, amount) => sum + Math.floor(amount / slice), 0) >
        sumOver(hosts, world, (host) => Math.max(0, Math.floor(free(host) / slice))),
    );
  });
}

/** More pods of which no two can share a node than there are nodes. */
function lacksNodes(pods: readonly Pod[], hosts: Hosts, world: World): boolean {
  const hasNames = hosts.nodes.every((host) => domainOf(host, HOSTNAME) !== undefined);
  const repels = (a: Pod, b: Pod): boolean =>
    hasNames && a.antiAffinity.some((t) => t.topologyKey === HOSTNAME && repelsPeer(world.cluster, t, b));
  const cannotShare = (a: Pod, b: Pod): boolean =>
    repels(a, b) || repels(b, a) || hostPortsOf(a.spec).some((p) => hostPortsOf(b.spec).some((q) => clashes(p, q)));
  const groups = [...groupBy(pods, ({ workload }) => workload).values()].filter(([pod]) => cannotShare(pod, pod));
  const nodes = sumOver(hosts, world, () => 1);
  return groups.slice(0, MOST_TRIED).some((seed) => {
    const clique = [seed];
    for (const group of groups) {
      if (group !== seed && clique.every(([member]) => cannotShare(member, group[0]))) clique.push(group);
    }
    return clique.flat().length > nodes;
  });
}
