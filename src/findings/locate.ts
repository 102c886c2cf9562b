// Detections to findings: lines, one finding for a fault that alternatives share, fingerprints and a stable order.
import { createHash } from "node:crypto";
import { compareText, groupBy, unique } from "../kube/collections.ts";
import { type Identity, keyOf } from "../kube/identity.ts";
import type { Location } from "../kube/origin.ts";
import type { Field } from "../kube/resource.ts";
import type { Finding, ObjectName } from "../model/report.ts";
import type { Detection } from "./check.ts";

const SEVERITY_ORDER = { error: 0, warning: 1, note: 2 };

interface Placed extends Detection {
  readonly location: Location;
}

export function locationOf({ origin, path, part }: Field): Location {
  return origin.locate(path, part);
}

/** What a fault is, apart from where it is written. */
export function identityOfFault({ rule, problem: { at, target, key }, cluster }: Detection): string {
  const subject = at.resource ? keyOf(at.resource) : at.origin.file;
  return [cluster.settings.name, rule, subject, target && keyOf(target), key].join("\n");
}

/** `namesRoots` adds the roots that each finding affects, which matters once there are alternatives. */
export function toFindings(detections: readonly Detection[], namesRoots = false): Finding[] {
  const placed = detections.map((detection): Placed => ({ ...detection, location: locationOf(detection.problem.at) }));
  const seen = new Map<string, number>();
  return sameFaults(placed)
    .sort(([a], [b]) => compare(a, b))
    .map((group) => {
      const fault = identityOfFault(group[0]);
      const occurrence = (seen.get(fault) ?? 0) + 1;
      seen.set(fault, occurrence);
      const fingerprint = createHash("sha256").update(`${fault}\n${occurrence}`).digest("hex").slice(0, 32);
      return findingOf(group[0], namesRoots ? rootsOf(group) : [], fingerprint);
    });
}

/**
 * Overlays rename what they take from a base, so a shared fault is known by its position: at one position, the
 * first detection of each root is one fault, the second of each another.
 */
function sameFaults(placed: readonly Placed[]): [Placed, ...Placed[]][] {
  const position = ({ rule, severity, location: { file, line, column }, cluster, problem }: Placed): string =>
    [cluster.settings.name, rule, severity, file, line, column, problem.at.resource?.kind].join("\n");
  return [...groupBy(placed, position).values()].flatMap((here) => {
    const ranks = new Map<string, number>();
    const perRoot = new Map<unknown, number>();
    const rankOf = ({ cluster, problem }: Placed): number => {
      const text = [problem.message, problem.key].join("\n");
      const root = (problem.at.resource && cluster.rootOf(problem.at.resource))?.name ?? cluster;
      const rank = ranks.get(text) ?? perRoot.get(root) ?? 0;
      ranks.set(text, rank);
      perRoot.set(root, Math.max(perRoot.get(root) ?? 0, rank + 1));
      return rank;
    };
    return [...groupBy(here, rankOf).values()];
  });
}

function rootsOf(group: readonly Placed[]): string[] {
  return unique(
    group.flatMap(({ cluster, problem: { at } }) => (at.resource && cluster.rootOf(at.resource)?.name) ?? []),
  );
}

function compare(a: Placed, b: Placed): number {
  return (
    SEVERITY_ORDER[a.severity] - SEVERITY_ORDER[b.severity] ||
    compareText(a.cluster.settings.name ?? "", b.cluster.settings.name ?? "") ||
    compareText(a.location.file, b.location.file) ||
    a.location.line - b.location.line ||
    a.location.column - b.location.column ||
    compareText(a.rule, b.rule) ||
    compareText(a.problem.message, b.problem.message)
  );
}

export function objectName({ kind, namespace, name }: Identity): ObjectName {
  return namespace === undefined ? { kind, name } : { kind, namespace, name };
}

function findingOf(
  { rule, severity, problem, cluster, location }: Placed,
  roots: readonly string[],
  fingerprint: string,
): Finding {
  const { at, message, help, label, details, kubernetes, target, related, heals } = problem;
  const finding: Finding = {
    rule,
    severity,
    message,
    help,
    resource: at.resource && objectName(at.resource),
    target: target && objectName(target),
    ...location,
    label,
    details: details?.length ? details : undefined,
    kubernetes,
    related: related?.length
      ? related.map((entry) => ({ message: entry.message, ...locationOf(entry.at) }))
      : undefined,
    heals,
    cluster: cluster.settings.name,
    roots: roots.length > 0 ? roots : undefined,
    fingerprint,
  };
  // So that the library's result equals the parsed JSON.
  return Object.fromEntries(Object.entries(finding).filter(([, value]) => value !== undefined)) as unknown as Finding;
}
