// Which detections the base revision does not have.
import type { Cluster } from "../cluster/cluster.ts";
import { checkCluster, type Detection, SEVERITY_ORDER } from "../findings/check.ts";
import { lastingKeyOf, locationOf } from "../findings/locate.ts";
import { groupBy, unique } from "../util/collections.ts";
import { withCause } from "./causes.ts";
import { withoutPruning } from "./pairing.ts";

export interface Compared {
  readonly fresh: Detection[];
  /** Those that a run without a base would show, and this one hides. */
  readonly existing: Detection[];
}

/** They say how far the result can be trusted, which is as true of this change as of any. */
const NEVER_HIDDEN = new Set(["unchecked", "stale-snapshot"]);

export function compare(head: readonly Detection[], base: readonly Detection[]): Compared {
  const detections = softenLingering(head);
  const old = matching(detections, base, (detection) => detection.cluster.before);
  const isRunning = ({ problem, cluster }: Detection): boolean =>
    problem.at.resource?.source === "snapshot" && cluster.settings.without.length === 0;
  const isHidden = (detection: Detection): boolean =>
    old.has(detection) && (!NEVER_HIDDEN.has(detection.rule) || isRunning(detection));
  return {
    fresh: detections
      .filter((detection) => !isHidden(detection))
      .map((detection) => (old.has(detection) ? detection : withCause(detection))),
    existing: detections.filter((detection) => isHidden(detection) && !isRunning(detection)),
  };
}

/** An error that only the deletion of an unpruned object causes does not strike yet. */
function softenLingering(detections: readonly Detection[]): Detection[] {
  const errors = detections.filter(({ severity }) => severity === "error");
  const softened = new Set(
    unique(errors.map(({ cluster }) => cluster)).flatMap((cluster) => {
      const unpruned = withoutPruning(cluster);
      if (!unpruned) return [];
      const own = errors.filter((error) => error.cluster === cluster && !cluster.settings.rules[error.rule]);
      const anyway = matching(own, checkCluster(unpruned), () => unpruned);
      return own.filter((error) => !anyway.has(error));
    }),
  );
  const detail =
    "the applier does not prune, so the deleted object stays in the cluster: " +
    "this strikes when someone deletes it, or on a fresh cluster";
  return detections.map((detection) => {
    if (!softened.has(detection)) return detection;
    const details = [...(detection.problem.details ?? []), detail];
    return { ...detection, severity: "warning", problem: { ...detection.problem, details } };
  });
}

/** By rule, or rule and key: faults reported on the first object that they break, which a rename may change. */
const REPORTED_ON_THE_FIRST = new Set([
  "apply-order",
  "missing-namespace",
  "missing-crd",
  "capacity-exceeded",
  "quota-exceeded total",
  "quota-exceeded object",
  "invalid-manifest namespace",
]);

type Likeness = (detection: Detection) => readonly unknown[] | undefined;

const objectOf: Likeness = ({ problem: { at } }) => [at.resource ? lastingKeyOf(at.resource) : at.origin.file];
const lineOf = ({ problem }: Detection): string | undefined => locationOf(problem.at).excerpt?.trim();

/** Ways of being the same fault, besides rule, target and key; the surest first. None looks at a line number. */
const LIKENESSES: readonly Likeness[] = [
  (detection) => [objectOf(detection), detection.problem.message],
  (detection) => [objectOf(detection), lineOf(detection)],
  objectOf,
  (detection) => {
    // A template may put a version or a random part into a name.
    const { resource } = detection.problem.at;
    const name = resource?.origin.locate(["metadata", "name"]).excerpt;
    return name?.includes("{{") ? [resource?.origin.file, name] : undefined;
  },
  // What belongs to no object, such as a syntax error, in a file that was renamed.
  (detection) => (detection.problem.at.resource ? undefined : [lineOf(detection)]),
  ({ rule, problem: { key = "" } }) =>
    REPORTED_ON_THE_FIRST.has(rule) || REPORTED_ON_THE_FIRST.has(`${rule} ${key}`) ? [] : undefined,
];

/** Those of `detections` that one of `others` stands for. Each stands for one, and for none that is worse. */
function matching(
  detections: readonly Detection[],
  others: readonly Detection[],
  counterpartOf: (detection: Detection) => Cluster | undefined,
): Set<Detection> {
  const matched = new Set<Detection>();
  const unused = new Set(others);
  const clusters = [...new Set(others.map(({ cluster }) => cluster))];
  for (const likeness of LIKENESSES) {
    const textOf = (detection: Detection, cluster: Cluster | undefined): string | undefined => {
      const { rule, problem } = detection;
      const traits = likeness(detection);
      // A suppression belongs to no one cluster.
      const scope = rule === "unused-suppression" ? 0 : cluster && clusters.indexOf(cluster);
      return (
        traits && JSON.stringify([scope, rule, problem.target && lastingKeyOf(problem.target), problem.key, traits])
      );
    };
    const candidates = groupBy(unused, (other) => textOf(other, other.cluster));
    for (const detection of detections.filter((candidate) => !matched.has(candidate))) {
      const text = textOf(detection, counterpartOf(detection));
      const other = (text === undefined ? undefined : candidates.get(text))?.find(
        (candidate) =>
          unused.has(candidate) && SEVERITY_ORDER[candidate.severity] <= SEVERITY_ORDER[detection.severity],
      );
      if (other && unused.delete(other)) matched.add(detection);
    }
  }
  return matched;
}
