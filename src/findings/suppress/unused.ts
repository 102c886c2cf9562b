// Applies the suppressions of a whole run, and reports those that hide nothing.
import { resolve } from "node:path";
import type { Cluster } from "../../cluster/cluster.ts";
import { groupBy } from "../../util/collections.ts";
import { nameOf } from "../../kube/identity.ts";
import { nearestSpelling } from "../../util/wording.ts";
import type { Problem } from "../../model/problem.ts";
import type { Suppression } from "../../model/suppression.ts";
import { unusedSuppression } from "../../rules/changes/unused-suppression.ts";
import { RULE_IDS, RULES } from "../../rules/index.ts";
import { placementRules } from "../../rules/placement/index.ts";
import { type Detection, detectionOf } from "../check.ts";
import { locationOf } from "../locate.ts";
import { annotationSuppressions, entrySuppression, type Files, suppressionsOf } from "./match.ts";

/** One environment, with what its rules found. */
export interface Checked extends Files {
  readonly clusters: readonly Cluster[];
  readonly detections: readonly Detection[];
  /** Only some of what the config file is about was linted. */
  readonly isPartial: boolean;
}

export interface Sifted {
  readonly shown: Detection[];
  readonly suppressed: Detection[];
}

/** A suppression as one cluster sees it. */
interface Written {
  readonly suppression: Suppression;
  readonly cluster: Cluster;
  readonly checked: Checked;
}

export function applySuppressions(environments: readonly Checked[]): Sifted {
  const sifted: Sifted = { shown: [], suppressed: [] };
  const used = new Set<string>();
  function sift(detection: Detection, files: Files): void {
    const suppressions = suppressionsOf(detection, files);
    for (const suppression of suppressions) used.add(placeOf(suppression));
    sifted[suppressions.length > 0 ? "suppressed" : "shown"].push(detection);
  }
  for (const checked of environments) for (const detection of checked.detections) sift(detection, checked);

  // One that overlays or clusters share is in use if any of them needs it.
  for (const [place, views] of groupBy(environments.flatMap(writtenIn), ({ suppression }) => placeOf(suppression))) {
    if (used.has(place)) continue;
    const [{ suppression, cluster, checked }] = views;
    const problem = malformed(suppression) ?? (isSurelyUnused(views) ? unused(suppression, checked) : undefined);
    const detection = problem && detectionOf(unusedSuppression, problem, cluster);
    if (detection) sift(detection, checked);
  }
  return sifted;
}

function placeOf({ rule, at }: Suppression): string {
  const { file, line, column } = locationOf(at);
  return [rule, file, line, column].join("\n");
}

function writtenIn(checked: Checked): Written[] {
  return checked.clusters.flatMap((cluster) =>
    [
      ...cluster.applied.flatMap(annotationSuppressions),
      ...[...checked.comments.values()].flat(),
      ...cluster.settings.suppress.map(entrySuppression),
    ].map((suppression) => ({ suppression, cluster, checked })),
  );
}

/** These find nothing in most runs, whatever is written. */
const OCCASIONAL_RULES = new Set([
  "stale-config",
  "stale-snapshot",
  "nodes-unavailable",
  "drain-blocked",
  unusedSuppression.id,
]);

/** A run with less to go on, such as a commit hook with no snapshot, must not condemn what the full run needs. */
function isSurelyUnused(views: readonly [Written, ...Written[]]): boolean {
  const id = views[0].suppression.rule;
  // One of the placement rules tells the coverage of them all.
  const family = placementRules.some((rule) => rule.id === id)
    ? placementRules
    : RULES.filter((rule) => rule.id === id);
  const rule = family.find((candidate) => "coverage" in candidate);
  const couldFire = ({ cluster }: Written): boolean => {
    const { checked = [], notChecked = [] } = rule?.coverage?.(cluster) ?? {};
    return cluster.settings.rules[id] !== "off" && (checked.length > 0 || notChecked.length === 0);
  };
  return !OCCASIONAL_RULES.has(id) && views.every(couldFire) && views.some(isInSight);
}

function isInSight({ suppression, cluster, checked: { cwd, isPartial } }: Written): boolean {
  const entry = cluster.settings.suppress.map(entrySuppression).find((candidate) => candidate === suppression);
  const hasUnread = cluster.roots.some(({ problems }) =>
    problems.some(({ rule }) => rule === "parse-error" || rule === "unchecked"),
  );
  if (!entry || (!isPartial && !hasUnread)) return true;
  // An exact name cannot also mean something that this run did not see.
  const isExact = cluster.settings.suppress.some(
    (written) => entrySuppression(written) === entry && /^[^*?[{]+$/.test(written.resource ?? ""),
  );
  return isExact && cluster.applied.some((resource) => entry.covers(resource, resolve(cwd, resource.origin.file)));
}

function describe({ form, rule, at: { resource } }: Suppression): string {
  const where = resource ? `annotation on ${nameOf(resource)}` : form === "entry" ? "config entry" : form;
  return `the ${where} that suppresses ${rule === "" ? "no rule" : rule}`;
}

function malformed(suppression: Suppression): Problem | undefined {
  const { form, rule, reason, at } = suppression;
  if (!RULE_IDS.includes(rule)) {
    const near = nearestSpelling(rule, RULE_IDS);
    return {
      at,
      message: `${describe(suppression)} has no effect: there is no such rule`,
      help: near === undefined ? "name a rule; `k8s-placement-lint rules` lists them" : `did you mean "${near}"?`,
      key: `${rule} unknown`,
    };
  }
  if (reason !== "") return undefined;
  const example = {
    annotation: `${String(at.path.at(-1))}: why this is acceptable`,
    comment: `# k8s-placement-lint suppress ${rule}: why this is acceptable`,
    entry: "reason: why this is acceptable",
  };
  return {
    at,
    message: `${describe(suppression)} has no effect: it gives no reason`,
    help: `add the reason:\n${example[form]}`,
    key: `${rule} no reason`,
  };
}

function unused(suppression: Suppression, { detections }: Checked): Problem {
  const { form, rule, at } = suppression;
  const { file, line } = locationOf(at);
  const [nearby] = detections
    .filter((detection) => form === "comment" && detection.rule === rule)
    .map(({ problem }) => locationOf(problem.at))
    .filter((location) => location.file === file && Math.abs(location.line - line) <= 10);
  return {
    at,
    message: `${describe(suppression)} hides nothing`,
    label: `there is no ${rule} finding to hide`,
    help: nearby ? `remove it, or move it to line ${nearby.line}, where ${rule} is reported` : "remove it",
    key: rule,
  };
}
