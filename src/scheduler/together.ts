// All the workloads of an apply at once.
import { getOrCreate, groupBy, unique } from "../util/collections.ts";
import type { Amounts } from "../kube/requests.ts";
import { isImpossible } from "./bounds.ts";
import { clashesOnNewNodes, clashOf } from "./daemon-clashes.ts";
import type { Fleet } from "./fleet.ts";
import { capacityOf, type Host } from "./host.ts";
import {
  assume,
  candidatesFor,
  type Eligible,
  eligibleFor,
  firstFit,
  firstOf,
  fitter,
  type Fitter,
  hasRelations,
  isIndependent,
  type Verdict,
  verdictsOn,
} from "./judge.ts";
import { siblingsOf } from "./ownership.ts";
import type { Placement } from "./placement.ts";
import type { Pod } from "./pod.ts";
import { withoutYielding } from "./relief.ts";
import { activePods, baselineOf, missingPods } from "./scene.ts";
import type { Existence } from "./search.ts";
import type { World } from "./world.ts";

export interface Contention {
  /** The pods that are left over when the others go first. They may all use the same hosts. */
  readonly left: readonly [Pod, ...Pod[]];
  /** Every pod of the apply that may use one of those hosts. */
  readonly rivals: readonly Pod[];
  /** For the first that is left over. */
  readonly verdicts: readonly Verdict[];
  readonly world: World;
  /** Whether the pods would fit if they were packed differently. */
  readonly packing: Existence;
}

const MOST_REPLICAS = 1000;
/** The scheduler, too, scores only some of the nodes of a large cluster. */
const NODES_SCORED = 10;

/** Each of the placements fits on its own. */
export function contentionsOf(fleet: Fleet, placements: readonly Placement[]): Contention[] {
  const baseline = baselineOf(fleet);
  const found = packingContentions(baseline, placements);
  const isFound = ({ left: [pod] }: Contention): boolean => found.some(({ rivals }) => rivals.includes(pod));
  return [...found, ...clashesOnNewNodes(baseline, placements).filter((clash) => !isFound(clash))];
}

function packingContentions(baseline: World, placements: readonly Placement[]): Contention[] {
  const claimants = placements.flatMap((placement) => claimOf(placement, baseline) ?? []);
  if (claimants.length < 2) return [];
  const start = baseline.fork(claimants.flatMap(({ leaving }) => leaving));

  // A DaemonSet's pods have no choice of node, so they go first.
  const contentions: Contention[] = [];
  for (const { pod, hosts } of claimants.flatMap(({ daemon }) => daemon ?? [])) {
    const fits = fitter(pod, start);
    const unfit = hosts.filter((host) => !fits(host));
    if (unfit.length > 0) contentions.push(clashOf(pod, unfit, start));
    for (const host of hosts) if (!unfit.includes(host)) assume(pod, host, start);
  }

  const pods = claimants.flatMap((claimant) => claimant.pods);
  const world = start.fork();
  const left = placeAll(pods, world, leastAllocated);
  const isPackable = left.length > 0 && placeAll(hardestFirst(pods, start), start.fork(), fullestFirst).length === 0;
  const daemons = claimants.flatMap(({ daemon }) => daemon?.pod ?? []);
  for (const group of groupBy(left, (pod) => eligibleFor(pod, start)).values()) {
    if (contentions.some(({ rivals }) => rivals.includes(group[0]))) continue;
    const rivals = rivalsOf(group[0], pods, start);
    const verdicts = verdictsOn(group[0], world);
    const packing = isPackable ? "exists" : packingOf(group[0], rivals, verdicts, start);
    const others = left.filter((pod) => !group.includes(pod) && rivals.includes(pod));
    contentions.push({
      left: [...group, ...others],
      rivals: [...rivals, ...rivalsOf(group[0], daemons, start)],
      verdicts,
      world,
      packing,
    });
  }
  return contentions;
}

interface Claimant {
  readonly leaving: ReturnType<typeof activePods>;
  readonly pods: readonly Pod[];
  readonly daemon?: { readonly pod: Pod; readonly hosts: readonly Host[] };
}

/** The pods that a workload adds. Running pods that give way to their like hold their place. */
function claimOf({ workload, scene, replicas, filling }: Placement, baseline: World): Claimant | undefined {
  const active = activePods(baseline.fleet, workload).filter((resident) => baseline.has(resident));
  const staying = scene.staying.length > 0 ? active.filter((resident) => scene.staying.includes(resident)) : active;
  const leaving = active.filter((resident) => !staying.includes(resident));
  const pod = scene.pod(0);
  if (workload.controller === "DaemonSet") {
    const served = new Set(staying.map(({ host }) => host));
    const hosts = filling.residents.flatMap(({ host }) => (served.has(host) ? [] : (baseline.fleet.node(host) ?? [])));
    return hosts.length > 0 ? { leaving, pods: [], daemon: { pod, hosts } } : undefined;
  }
  const pods = missingPods({ ...scene, staying }, Math.min(replicas.count, MOST_REPLICAS));
  return pods.length > 0 && !needsNoRoom(pod, baseline) ? { leaving, pods } : undefined;
}

/** A pool without bounds takes it whatever else runs, and there is no node whose room it could take from another. */
function needsNoRoom(pod: Pod, world: World): boolean {
  if (!isIndependent(pod)) return false;
  const boundless = eligibleFor(pod, world).offers.filter(({ pool }) => pool?.maxNodes === Infinity && !pool.limits);
  return boundless.length > 0 && firstFit(pod, world, boundless) !== undefined;
}

type Order = (pod: Pod, world: World, turn: number) => Iterable<Host>;

const fullestFirst: Order = (pod, world) => candidatesFor(pod, world);

/** Returns those that found no place, after a second try, since a later pod can make room in a spread. */
function placeAll(pods: readonly Pod[], world: World, order: Order, isRetry = false): Pod[] {
  const left: Pod[] = [];
  let fits: Fitter | undefined;
  for (const [turn, pod] of pods.entries()) {
    if (!fits || pod !== pods[turn - 1] || !isIndependent(pod)) fits = fitter(pod, world);
    const fit = left.at(-1) === pod ? undefined : firstOf(order(pod, world, turn), fits);
    if (fit) assume(pod, fit.host, world);
    else left.push(pod);
  }
  return left.length > 0 && !isRetry && left.some(hasRelations) ? placeAll(left, world, order, true) : left;
}

const shareOf = (host: Host, used: Amounts, resource: string): number =>
  (used.get(resource) ?? 0) / (capacityOf(host, resource) || 1);

/** As the default scheduler scores: away from the workload's other pods, then to the emptiest node. */
function* leastAllocated(pod: Pod, world: World, turn: number): Generator<Host> {
  const { nodes } = eligibleFor(pod, world);
  const siblings = siblingsOf(pod, world);
  const scored = [];
  for (let i = 0; i < Math.min(nodes.length, NODES_SCORED); i++) {
    const host = nodes[(turn * NODES_SCORED + i) % nodes.length] as Host;
    const used = world.usage(host.name);
    const crowding = siblings.some((sibling) => sibling.host === host.name) ? 2 : 0;
    scored.push({ host, cost: crowding + shareOf(host, used, "cpu") + shareOf(host, used, "memory") });
  }
  for (const { host } of scored.sort((a, b) => a.cost - b.cost)) yield host;
  yield* candidatesFor(pod, world, turn);
}

function hardestFirst(pods: readonly Pod[], world: World): Pod[] {
  const choices = (pod: Pod): number => eligibleFor(pod, world).nodes.length + eligibleFor(pod, world).offers.length;
  const size = ({ requests }: Pod): number =>
    (requests.get("cpu") ?? 0) / 1000 + (requests.get("memory") ?? 0) / 2 ** 32;
  return pods.toSorted((a, b) => choices(a) - choices(b) || size(b) - size(a));
}

function rivalsOf(pod: Pod, pods: readonly Pod[], world: World): Pod[] {
  const { nodes, offers } = eligibleFor(pod, world);
  const hosts = new Set([...nodes, ...offers.map(({ pool }) => pool)]);
  const overlaps = new Map<Eligible, boolean>();
  return pods.filter((other) => {
    const theirs = eligibleFor(other, world);
    const overlap = (): boolean =>
      theirs.nodes.some((h) => hosts.has(h)) || theirs.offers.some((h) => hosts.has(h.pool));
    return getOrCreate(overlaps, theirs, overlap);
  });
}

function packingOf(left: Pod, rivals: readonly Pod[], verdicts: readonly Verdict[], start: World): Existence {
  const holders = verdicts.flatMap(({ rejections }) => rejections.flatMap((r) => ("holder" in r ? r.holder : [])));
  const blockers = holders.flatMap((holder) => ("pod" in holder && holder.pod ? holder.pod : []));
  const foes = unique([left, ...blockers].map(({ workload }) => workload)).flatMap((workload) => {
    const own = rivals.filter((pod) => pod.workload === workload);
    return own.length > 0 ? own : blockers.filter((pod) => pod.workload === workload).slice(0, 1);
  });
  const world = withoutYielding(rivals, start);
  const lasting = foes.filter(({ workload }) => workload.controller !== "DaemonSet");
  return [lasting, rivals].some((pods) => isImpossible(hardestFirst(pods, world), world)) ? "impossible" : "undecided";
}
