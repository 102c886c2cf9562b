import { isUnknown } from "../../kube/unknown.ts";
import { HOSTNAME } from "../../pools/labels.ts";
import { daemonsBefore } from "../daemons.ts";
import { domainOf, type Host, isOffer, UNKNOWN_DOMAIN } from "../host.ts";
import { acceptedValues } from "../node-terms.ts";
import { type PodTerm, repelsPeer, selectsPeer } from "../pod-terms.ts";
import type { Companion, Pod } from "../pod.ts";
import { BY_REPELLED, labelKeys, type Resident } from "../residents.ts";
import { siblingsOf } from "../ownership.ts";
import type { World } from "../world.ts";
import type { Check, Filter, Rejection } from "./filter.ts";

const NOT_NEAR = ["node(s) didn't match pod affinity rules"];
const REASONS = {
  antiAffinity: ["node(s) didn't match pod anti-affinity rules"],
  repelled: ["node(s) didn't satisfy existing pods anti-affinity rules"],
};

export const interPodAffinity: Filter = (pod, world) => {
  const repulsions: Repulsion[] = [];
  for (const term of pod.antiAffinity) {
    for (const holder of world.selectedBy(term)) repulsions.push({ kind: "antiAffinity", term, holder });
  }
  const holders = world.find(BY_REPELLED, "");
  for (const key of labelKeys(pod.labels)) world.collect(BY_REPELLED, key, holders);
  for (const holder of holders) {
    for (const term of holder.antiAffinity) {
      if (repelsPeer(world.cluster, term, pod)) repulsions.push({ kind: "repelled", term, holder });
    }
  }
  const near = pod.affinity.length > 0 ? affinityCheck(pod, world) : undefined;
  const apart = repulsions.length > 0 ? repulsionCheck(pod, repulsions, world) : undefined;
  if (!near || !apart) return near ?? apart;
  return (host) => {
    const rejection = near(host);
    return rejection && !rejection.unknown ? rejection : (apart(host) ?? rejection);
  };
};

interface Repulsion {
  readonly kind: keyof typeof REASONS;
  readonly term: PodTerm;
  readonly holder: Resident;
}

/** Stands for a domain that cannot be told by the one host that is surely in it. */
const placeOf = (host: Host, domain: string): string => (domain === UNKNOWN_DOMAIN ? `${domain}${host.name}` : domain);

function repulsionCheck(pod: Pod, repulsions: readonly Repulsion[], world: World): Check {
  const closed = new Map<string, Map<string, Repulsion>>();
  for (const repulsion of repulsions.toReversed()) {
    const [host, key] = [world.hostOf(repulsion.holder), repulsion.term.topologyKey];
    const domain = host && domainOf(host, key);
    if (!host || domain === undefined) continue;
    closed.set(key, (closed.get(key) ?? new Map<string, Repulsion>()).set(placeOf(host, domain), repulsion));
  }
  const rejectionOf = (repulsion: Repulsion, unknown = false): Rejection => {
    return { ...repulsion, reasons: REASONS[repulsion.kind], unknown };
  };
  return (host) => {
    let found: Rejection | undefined;
    for (const [key, places] of closed) {
      const domain = domainOf(host, key);
      if (domain === undefined) continue;
      const sure = places.get(placeOf(host, domain));
      if (sure?.kind === "antiAffinity") return rejectionOf(sure);
      if (sure) found = rejectionOf(sure);
      else if (!host.node && key !== HOSTNAME && !found) {
        const vague = [...places].filter(([place]) => domain === UNKNOWN_DOMAIN || place.startsWith(UNKNOWN_DOMAIN));
        const own = vague.filter(([, { holder }]) => holder.pod?.workload === pod.workload);
        const isExhausted = own.length >= (acceptedValues(pod.nodeTerms, key)?.length ?? Infinity);
        if (vague[0]) found = rejectionOf(vague[0][1], !isExhausted);
      }
    }
    return found;
  };
}

/** The scheduler counts only the pods that satisfy every one of the terms. */
function affinityCheck(pod: Pod, world: World): Check {
  const { affinity: terms, companions = [] } = pod;
  const selectsAll = (peer: Pod | Resident): boolean =>
    terms.every((term) => selectsPeer(world.cluster, term, peer) === "yes");
  const targets = (terms[0] ? world.selectedBy(terms[0]) : []).filter(selectsAll).flatMap((r) => world.hostOf(r) ?? []);
  const placesOf = (hosts: Iterable<Host>): Set<string>[] =>
    terms.map(({ topologyKey }) => new Set([...hosts].flatMap((host) => placeIn(host, topologyKey) ?? [])));
  const running = placesOf(targets);
  const isFirstOfGroup = running.every((places) => places.size === 0) && selectsAll(pod);
  const expected = companions.map((companion) => expectation(pod, companion, placesOf, world));
  const isAnywhere = targets.length > 0 || companions.some(({ hosts }) => hosts.size > 0);
  const isVague =
    terms.some(({ selector }) => selector?.matchExpressions?.some(({ values }) => values?.some(isUnknown))) ||
    (world.fleet.isBlind && companions.length === 0 && targets.length === 0);

  return (host) => {
    const keyless = terms.find(({ topologyKey }) => domainOf(host, topologyKey) === undefined);
    if (keyless) return { kind: "noTopologyKey", reasons: NOT_NEAR, term: keyless };
    const far = terms.filter(({ topologyKey }, i) => !running[i]?.has(placeIn(host, topologyKey) ?? ""));
    if (!far[0] || isFirstOfGroup || expected.some((isNear) => isNear(host))) return undefined;
    if (daemonsBefore(pod, host, world.fleet).pods.some(selectsAll)) return undefined;
    const mayBeNear = ({ topologyKey }: PodTerm): boolean =>
      [host, ...targets].some((other) => domainOf(other, topologyKey) === UNKNOWN_DOMAIN);
    const unknown = isVague || (isAnywhere && far.every(mayBeNear));
    return { kind: "affinity", reasons: NOT_NEAR, term: far[0], isAnywhere, unknown };
  };
}

function placeIn(host: Host, key: string): string | undefined {
  const domain = domainOf(host, key);
  return domain === undefined ? undefined : placeOf(host, domain);
}

/** A companion may run on any host that it fits, but in no more places than it has replicas. */
function expectation(
  pod: Pod,
  { hosts, crowds, replicas }: Companion,
  placesOf: (hosts: Iterable<Host>) => Set<string>[],
  world: World,
): (host: Host) => boolean {
  const possible = placesOf(hosts);
  const keys = pod.affinity.map(({ topologyKey }) => topologyKey);
  const isReached = (host: Host): boolean => {
    const kind = host.offer ?? host;
    const isInReach = keys.every((key, i) => possible[i]?.has(placeIn(kind, key) ?? ""));
    return isInReach && !(keys.includes(HOSTNAME) && crowds(kind));
  };
  const spotOf = (host: Host): string => keys.map((key) => domainOf(host, key)).join("\n");
  const siblings = siblingsOf(pod, world).flatMap((r) => world.hostOf(r) ?? []);
  const spots = new Set(siblings.filter(isReached).map(spotOf));
  return (host) =>
    isReached(host) &&
    (spots.size < replicas || (spots.has(spotOf(host)) && !(isOffer(host) && keys.includes(HOSTNAME))));
}
