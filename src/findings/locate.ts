// Detections to findings: lines, one finding for a fault that alternatives share, fingerprints and a stable order.
import { createHash } from "node:crypto";
import { compareText, groupBy, unique } from "../util/collections.ts";
import { type Identity, keyOf, withoutHash } from "../kube/identity.ts";
import { memoize } from "../util/memoize.ts";
import type { Location } from "../kube/origin.ts";
import { type Field, isSensitive } from "../kube/resource.ts";
import type { Finding, ObjectName } from "../model/report.ts";
import { type Detection, SEVERITY_ORDER } from "./check.ts";

interface Placed extends Detection {
  readonly location: Location;
}

export const locationOf = memoize((field: Field): Location => {
  const location = field.origin.locate(field.path, field.part);
  const { excerpt, ...position } = location;
  // Whatever wrote a Secret (a generator, a template, Terraform), a line of its values is shown only if masked.
  const isValue = isSensitive(field) && field.path.length > 1 && /^(data|stringData)$/.test(String(field.path[0]));
  return isValue && !excerpt?.includes("<hidden>") ? position : location;
});

/** The same for an object before and after an edit. */
export function lastingKeyOf(identity: Identity): string {
  return withoutHash(keyOf(identity));
}

/** What a fault is, apart from where it is written. */
function identityOfFault({ rule, problem: { at, target, key }, cluster }: Detection): string {
  const subject = at.resource ? lastingKeyOf(at.resource) : at.origin.file;
  return [cluster.settings.name, rule, subject, target && lastingKeyOf(target), key].join("\n");
}

/** `hasAlternatives` adds to each finding the roots that it affects, unless that is just the working directory. */
export function toFindings(detections: readonly Detection[], hasAlternatives = false): Finding[] {
  const seen = new Map<string, number>();
  return sameFaults(detections)
    .sort(([a], [b]) => compare(a, b))
    .map((group) => {
      const fault = identityOfFault(group[0]);
      const occurrence = (seen.get(fault) ?? 0) + 1;
      seen.set(fault, occurrence);
      const fingerprint = createHash("sha256").update(`${fault}\n${occurrence}`).digest("hex").slice(0, 32);
      const roots = unique(group.flatMap((detection) => rootNameOf(detection) ?? []));
      return findingOf(group[0], (hasAlternatives && roots[0] !== ".") || roots.length > 1 ? roots : [], fingerprint);
    });
}

/** How many findings these would make. */
export function countFindings(detections: readonly Detection[]): number {
  return sameFaults(detections).length;
}

type Fault = [Placed, ...Placed[]];

/**
 * Overlays rename what they take from a base, so a shared fault is known by its position. Two detections there
 * that one root has both of are never one fault.
 */
function sameFaults(detections: readonly Detection[]): Fault[] {
  const placed = detections.map((detection): Placed => ({ ...detection, location: locationOf(detection.problem.at) }));
  return [...groupBy(placed, positionOf).values()].flatMap((here) => {
    if (here.length === 1) return [here];
    const faults: Fault[] = [];
    const nextFree = new Map<unknown, number>();
    const text = ({ problem: { at, message } }: Placed): string =>
      `${at.resource ? keyOf(at.resource) : ""} ${message}`;
    for (const equal of groupBy(here, text).values()) {
      const roots = equal.map((detection) => rootNameOf(detection) ?? detection.cluster);
      const index = Math.max(...roots.map((root) => nextFree.get(root) ?? 0));
      for (const root of roots) nextFree.set(root, index + 1);
      if (faults[index]) faults[index].push(...equal);
      else faults[index] = equal;
    }
    return faults;
  });
}

function positionOf({ rule, severity, location, cluster, problem: { at, key, target } }: Placed): string {
  const { file, line, column, excerpt = "" } = location;
  // A name that is written here is one name, whatever overlays add to it; an expression may give different ones.
  const name = /\{\{|\$\{|\b(var|local|each)\./.test(excerpt) ? target?.name : undefined;
  return [cluster.settings.name, rule, severity, file, line, column, at.resource?.kind, key, name].join("\n");
}

function rootNameOf({ cluster, problem: { at } }: Detection): string | undefined {
  return at.resource && cluster.rootOf(at.resource)?.name;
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
  const { at, message, help, label, details, kubernetes, target, related = [], heals } = problem;
  const positions = [
    ...related.map((entry) => ({
      message: entry.message,
      ...locationOf(entry.at),
      ...(entry.removed && { removed: entry.removed }),
    })),
    ...(at.origin.through?.(at.path) ?? []).map((step) => ({ message: step.message, ...step.location })),
  ];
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
    related: positions.length > 0 ? positions : undefined,
    heals,
    cluster: cluster.settings.name,
    roots: roots.length > 0 ? roots : undefined,
    fingerprint,
  };
  // So that the library's result equals the parsed JSON.
  return Object.fromEntries(Object.entries(finding).filter(([, value]) => value !== undefined)) as unknown as Finding;
}
