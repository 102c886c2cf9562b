import { selects } from "../../kube/selector.ts";
import { constraintsKey } from "../constraints.ts";
import { perNodes } from "../fleet.ts";
import { domainOf, type Host, UNKNOWN_DOMAIN } from "../host.ts";
import { matchesTerms } from "../node-terms.ts";
import type { Spread } from "../pod-terms.ts";
import type { Pod } from "../pod.ts";
import { isTerminating } from "../residents.ts";
import { tolerates } from "../taints.ts";
import type { World } from "../world.ts";
import type { Check, Filter } from "./filter.ts";

const SKEWED = ["node(s) didn't match pod topology spread constraints"];
const UNLABELLED = ["node(s) didn't match pod topology spread constraints (missing required label)"];

export const podTopologySpread: Filter = (pod, world) => {
  if (pod.spreads.length === 0) return undefined;
  const checks = pod.spreads.map((spread) => spreadCheck(pod, spread, world));
  if (checks.length === 1) return checks[0];
  return (host) => {
    const rejections = checks.flatMap((check) => check(host) ?? []);
    return rejections.find(({ unknown }) => !unknown) ?? rejections[0];
  };
};

const nodeDomains = perNodes<ReadonlySet<string>>();

function spreadCheck(pod: Pod, spread: Spread, world: World): Check {
  const { maxSkew = 1, minDomains = 1, nodeAffinityPolicy, nodeTaintsPolicy } = spread.constraint;
  const { topologyKey } = spread;
  const countedDomain = (host: Host | undefined): string | undefined => {
    const isCounted =
      host &&
      (nodeAffinityPolicy === "Ignore" || matchesTerms(host, pod.nodeTerms) !== "no") &&
      pod.spreads.every((other) => domainOf(host, other.topologyKey) !== undefined) &&
      (nodeTaintsPolicy !== "Honor" || host.taints.every((taint) => tolerates(pod.tolerations, taint) !== "no"));
    const domain = isCounted ? domainOf(host, topologyKey) : undefined;
    return domain === UNKNOWN_DOMAIN ? undefined : domain;
  };
  const domainsOf = (hosts: readonly Host[]): Set<string> =>
    new Set(hosts.map(countedDomain).filter((domain) => domain !== undefined));

  const keys = pod.spreads.map((other) => other.topologyKey);
  const cacheKey = [constraintsKey(pod), topologyKey, nodeAffinityPolicy, nodeTaintsPolicy, ...keys].join("\n");
  const existing = nodeDomains(world.fleet, cacheKey, () => domainsOf(world.fleet.nodes));
  const grown = world.added;
  const added = grown.length > 0 ? [...domainsOf(grown)].filter((domain) => !existing.has(domain)) : [];
  const total = existing.size + added.length;

  const counts = new Map<string, number>();
  // The scheduler counts no pod for a selector that is empty.
  for (const resident of spread.selector?.matchExpressions?.length ? world.selectedBy(spread) : []) {
    const domain = isTerminating(resident) ? undefined : countedDomain(world.hostOf(resident));
    if (domain !== undefined) counts.set(domain, (counts.get(domain) ?? 0) + 1);
  }
  const least =
    counts.size < total || total < minDomains ? 0 : [...counts.values()].reduce((a, b) => Math.min(a, b), Infinity);
  const self = selects(spread.selector, pod.labels) === "yes" ? 1 : 0;
  let domains: Map<string, number> | undefined;

  return (host) => {
    const domain = domainOf(host, topologyKey);
    if (domain === undefined) return { kind: "noTopologyKey", reasons: UNLABELLED, term: spread };
    const unknown = domain === UNKNOWN_DOMAIN && minDomains > 1 && world.selectedBy(spread).length >= maxSkew;
    if (!unknown && (counts.get(domain) ?? 0) + self - least <= maxSkew) return undefined;
    domains ??= new Map([...existing, ...added].map((name) => [name, counts.get(name) ?? 0]));
    return { kind: "skew", reasons: SKEWED, spread, domains, unknown };
  };
}
