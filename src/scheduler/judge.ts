// One pod against the hosts of a world.
import { compareText, getOrCreate } from "../util/collections.ts";
import { memoize } from "../util/memoize.ts";
import { constraintsKey } from "./constraints.ts";
import type { Check, Filter, Rejection } from "./filters/filter.ts";
import { type Filters, KUBELET, SCHEDULER } from "./filters/index.ts";
import { bind } from "./filters/volume-binding.ts";
import { type Fleet, perNodes } from "./fleet.ts";
import { capacityOf, type Host } from "./host.ts";
import type { Pod } from "./pod.ts";
import type { Resident } from "./residents.ts";
import { World } from "./world.ts";

const filtersFor = ({ nodeName }: Pod): Filters => (nodeName === undefined ? SCHEDULER : KUBELET);

function prepare(filters: readonly Filter[], pod: Pod, world: World): Check[] {
  const checks: Check[] = [];
  for (const filter of filters) {
    const check = filter(pod, world);
    if (check) checks.push(check);
  }
  return checks;
}

/** The first rejection that is sure, or else the first. */
function run(checks: readonly Check[], host: Host): Rejection | undefined {
  let doubt: Rejection | undefined;
  for (const check of checks) {
    const rejection = check(host);
    if (rejection && !rejection.unknown) return rejection;
    doubt ??= rejection;
  }
  return doubt;
}

/** The hosts that a pod's name, labels and taints do not rule out. */
export interface Eligible {
  readonly nodes: readonly Host[];
  readonly offers: readonly Host[];
  /** Those that they may rule out. */
  readonly doubtful: ReadonlySet<Host>;
}

const eligibleByKey = memoize<Fleet, Map<string, Eligible>>(() => new Map());
const eligibleNodes = perNodes<Screened>();

interface Screened {
  readonly passed: readonly Host[];
  readonly doubtful: readonly Host[];
}

function screen(checks: readonly Check[], hosts: readonly Host[]): Screened {
  const doubtful: Host[] = [];
  const passed = hosts.filter((host) => {
    const rejection = run(checks, host);
    if (rejection?.unknown) doubtful.push(host);
    return !rejection || rejection.unknown === true;
  });
  return { passed, doubtful };
}

export function eligibleFor(pod: Pod, world: World): Eligible {
  return getOrCreate(eligibleByKey(world.fleet), constraintsKey(pod), () => {
    const checks = prepare(filtersFor(pod).fixed, pod, World.of(world.fleet));
    // A RuntimeClass that is not in view may bring tolerations, and another cluster may have it in view.
    const hasRuntime = !!world.cluster.get("RuntimeClass", undefined, pod.spec.runtimeClassName ?? "");
    const nodes = eligibleNodes(world.fleet, `${hasRuntime} ${constraintsKey(pod)}`, () =>
      screen(checks, world.fleet.nodes),
    );
    const offers = screen(checks, world.fleet.offers);
    return { nodes: nodes.passed, offers: offers.passed, doubtful: new Set([...nodes.doubtful, ...offers.doubtful]) };
  });
}

export interface Fit {
  readonly host: Host;
  /** Set if it only may fit. */
  readonly doubt?: Rejection | undefined;
}

export type Fitter = (host: Host) => Fit | undefined;

export const hasRelations = ({ affinity, antiAffinity, spreads }: Pod): boolean =>
  affinity.length + antiAffinity.length + spreads.length > 0;

/** Its replicas matter to each other only by the room and ports that they take, so one `fitter` serves them all. */
export const isIndependent = (pod: Pod): boolean => !hasRelations(pod) && pod.claims.length === 0;

/** Judges hosts from `candidatesFor`. It holds until the world changes. */
export function fitter(pod: Pod, world: World): Fitter {
  const { fixed, changing } = filtersFor(pod);
  const checks = prepare(changing, pod, world);
  const { doubtful } = eligibleFor(pod, world);
  return (host) => {
    const needsFixed = doubtful.has(host.offer ?? host) || (pod.nodeName !== undefined && !host.node);
    const doubt = run(needsFixed ? [...prepare(fixed, pod, world), ...checks] : checks, host);
    return doubt && !doubt.unknown ? undefined : { host, doubt };
  };
}

/** Nodes from the `start`th on, then those already added, then the offers that hold most of this pod. */
export function* candidatesFor(pod: Pod, world: World, start = 0): Generator<Host> {
  const { nodes, offers } = eligibleFor(pod, world);
  for (let i = 0; i < nodes.length; i++) yield nodes[(start + i) % nodes.length] as Host;
  if (offers.length === 0) return;
  const kinds = new Set(offers);
  yield* world.added.reverse().filter(({ offer }) => offer && kinds.has(offer));
  const copies = new Map(offers.map((offer) => [offer, copiesOn(offer, pod)]));
  yield* offers.toSorted((a, b) => (copies.get(b) ?? 0) - (copies.get(a) ?? 0));
}

function copiesOn(host: Host, { requests }: Pod): number {
  const ratios = [...requests].map(([resource, amount]) => capacityOf(host, resource) / amount);
  return Math.floor(Math.min(Number.MAX_SAFE_INTEGER, ...ratios));
}

/** The first host that surely fits, or else the first that may. */
export function firstFit(pod: Pod, world: World, hosts: Iterable<Host> = candidatesFor(pod, world)): Fit | undefined {
  return firstOf(hosts, fitter(pod, world));
}

export function firstOf(hosts: Iterable<Host>, fits: Fitter): Fit | undefined {
  let possible: Fit | undefined;
  for (const host of hosts) {
    const fit = fits(host);
    if (fit && !fit.doubt) return fit;
    possible ??= fit;
  }
  return possible;
}

export function allFits(pod: Pod, world: World): Fit[] {
  const fits = fitter(pod, world);
  return [...candidatesFor(pod, world)].flatMap((host) => fits(host) ?? []);
}

export function assume(pod: Pod, host: Host, world: World): Resident {
  return world.place(pod, host, pod.claims.length > 0 ? bind(pod, host, world).volumes : undefined);
}

export interface Verdict {
  readonly host: Host;
  /** Every filter's, in order, those that are sure first. Empty if the pod fits. */
  readonly rejections: readonly Rejection[];
}

/** The slow, full answer, for findings and `explain`. */
export function verdictsOn(pod: Pod, world: World, hosts: readonly Host[] = allHosts(world)): Verdict[] {
  const { fixed, changing } = filtersFor(pod);
  const checks = prepare([...fixed, ...changing], pod, world);
  const rank = ({ unknown, everywhere }: Rejection): number => (unknown ? 2 : everywhere ? 0 : 1);
  return hosts.map((host) => {
    const rejections = checks.map((check) => check(host)).filter((rejection) => rejection !== undefined);
    const isMixed = rejections.some((rejection) => rank(rejection) !== 1);
    return { host, rejections: isMixed ? rejections.sort((a, b) => rank(a) - rank(b)) : rejections };
  });
}

function allHosts(world: World): Host[] {
  return [...world.fleet.nodes, ...world.added, ...world.fleet.offers];
}

/** The first sentence of the scheduler's FailedScheduling event. */
export function schedulerMessage(verdicts: readonly Verdict[]): string {
  const rejections = verdicts.filter(({ host }) => host.node).map(({ rejections: [first] }) => first);
  if (rejections.length === 0) return "no nodes available to schedule pods";
  const counts = new Map<string, number>();
  for (const reason of rejections.flatMap((rejection) => rejection?.reasons ?? [])) {
    counts.set(reason, (counts.get(reason) ?? 0) + 1);
  }
  const entries =
    rejections.find((rejection) => rejection?.everywhere)?.reasons ??
    [...counts].map(([reason, nodes]) => `${nodes} ${reason}`).sort(compareText);
  return `0/${rejections.length} nodes are available: ${entries.join(", ")}.`;
}
