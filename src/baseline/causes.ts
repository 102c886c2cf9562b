// Adds to a new finding the changed line that caused it, which may be in another file.
import type { Cluster } from "../cluster/cluster.ts";
import { productsNamed } from "../cluster/producers/index.ts";
import type { Detection } from "../findings/check.ts";
import { lastingKeyOf, locationOf } from "../findings/locate.ts";
import { getOrCreate, unique } from "../util/collections.ts";
import type { Identity } from "../kube/identity.ts";
import { startsWithPath } from "../util/json.ts";
import { memoize } from "../util/memoize.ts";
import type { Field, Resource } from "../kube/resource.ts";
import { listOf } from "../util/wording.ts";
import { placementRules } from "../rules/placement/index.ts";
import { type Edit, editsOf, wordsIn } from "./edits.ts";

const MOST_SHOWN = 2;
/** Their own position is the cause, or they name it themselves. */
const SELF_EXPLAINING = new Set([
  "stale-config",
  "unused-suppression",
  "unchecked",
  "parse-error",
  "duplicate-key",
  "unknown-field",
]);

export function withCause(detection: Detection): Detection {
  if (SELF_EXPLAINING.has(detection.rule)) return detection;
  const { problem } = detection;
  const edits = causesOf(detection);
  const causes = edits.map(({ at, action, removed }) => ({
    at,
    message: `this change ${action}`,
    ...(removed && { removed }),
  }));
  const isShown = (at: Field): boolean => causes.some((cause) => !cause.removed && isSameLine(cause.at, at));
  const related = [...causes, ...(problem.related ?? []).filter(({ at }) => !isShown(at))];
  const details = [...(problem.details ?? []), ...externalDetail(detection)];
  // The rule's own advice cannot know that the pool used to fit.
  const help = edits.some(({ isOfPool }) => isOfPool)
    ? `undo the change to the pool; or ${problem.help}`
    : problem.help;
  return { ...detection, problem: { ...problem, related, details, help } };
}

/** How closely an edit bears on a finding, by what it is an edit of. */
const BEARING = { target: 6, maker: 5, shown: 4, pool: 4, named: 3, own: 2, neighbour: 1 };
/** That the finding speaks of an edit's keys or values counts for more than any of those. */
const SPOKEN_OF = 10;

function causesOf(detection: Detection): Edit[] {
  const { at, message, label, details, key } = detection.problem;
  const spoken = new Set(wordsIn([message.split(" "), label, details, key, locationOf(at).excerpt]));
  const own = at.resource ? (indexOf(detection.cluster).byObject.get(lastingKeyOf(at.resource)) ?? []) : [];
  const isItsOwnCause = own.some(
    (edit) => !edit.removed && (edit.isWhole || startsWithPath(at.path, edit.at.path) || isSameLine(edit.at, at)),
  );
  const scores = new Map<Edit, number>();
  for (const [bearing, edits] of suspectsOf(detection, spoken)) {
    for (const edit of edits.filter((suspect) => !scores.has(suspect) && !own.includes(suspect))) {
      const isCertain = edit.isWhole && bearing >= BEARING.maker;
      const shared = isCertain ? 1 : sharedWords(edit, spoken);
      if (isItsOwnCause && (shared === 0 || bearing < BEARING.pool)) continue;
      // A neighbour that merely has the same words is the last resort.
      const weight = shared > 0 && bearing > BEARING.neighbour ? SPOKEN_OF : 0;
      scores.set(edit, bearing + weight + shared / 100);
    }
  }
  for (const edit of isItsOwnCause ? [] : own.filter(({ at: { path } }) => !path.includes("image"))) {
    scores.set(edit, BEARING.own + (sharedWords(edit, spoken) > 0 ? SPOKEN_OF : 0));
  }
  const best = [...scores.values()].reduce((most, score) => Math.max(most, score), 0);
  return [...scores.keys()].filter((edit) => scores.get(edit) === best).slice(0, MOST_SHOWN);
}

function sharedWords({ words }: Edit, spoken: ReadonlySet<string>): number {
  return [...spoken].filter((word) => words.has(word)).length;
}

/** The edits of other objects that may be the cause, the closest first. */
function suspectsOf({ rule, cluster, problem }: Detection, spoken: ReadonlySet<string>): [number, Edit[]][] {
  const { at, target, related = [] } = problem;
  const { byObject, byName, ofPools, takenAway } = indexOf(cluster);
  const editsTo = (objects: readonly (Identity | undefined)[]): Edit[] =>
    objects.flatMap((object) => (object && byObject.get(lastingKeyOf(object))) ?? []);
  const makers = target && cluster.before ? productsNamed(cluster.before, target.type, target.name) : [];
  const neighbours = target ? [] : (takenAway.get(at.resource?.namespace) ?? []);
  return [
    [BEARING.target, editsTo([target])],
    [
      BEARING.maker,
      editsTo(
        makers
          .filter(({ namespace }) => typeof namespace !== "string" || namespace === target?.namespace)
          .map(({ by }) => by),
      ),
    ],
    [BEARING.shown, editsTo(related.map((entry) => entry.at.resource))],
    [BEARING.pool, placementRules.some(({ id }) => id === rule) ? ofPools : []],
    [BEARING.named, target ? [] : [...spoken].flatMap((word) => byName.get(word) ?? [])],
    // Such as the pods that a Service selected.
    [BEARING.neighbour, neighbours.filter((edit) => sharedWords(edit, spoken) > 0)],
  ];
}

const indexOf = memoize((cluster: Cluster) => {
  const edits = editsOf(cluster);
  function by<K>(keysOf: (object: Resource, edit: Edit) => K[]): Map<K, Edit[]> {
    const index = new Map<K, Edit[]>();
    for (const edit of edits) {
      const keys = unique(edit.objects.flatMap((object) => keysOf(object, edit)));
      for (const key of keys) getOrCreate(index, key, () => []).push(edit);
    }
    return index;
  }
  return {
    byObject: by((object) => [lastingKeyOf(object)]),
    byName: by(({ namespace, name }) => [namespace === undefined ? name : `${namespace}/${name}`]),
    takenAway: by(({ namespace }, { isWhole, removed }) => (removed || !isWhole ? [namespace] : [])),
    ofPools: edits.filter(({ isOfPool }) => isOfPool),
  };
});

function externalDetail({ cluster: { settings, before }, problem: { target } }: Detection): string[] {
  const dropped = (before?.settings.external ?? []).filter(
    (pattern) => !settings.external.includes(pattern) && pattern.startsWith(`${target?.kind ?? ""}/`),
  );
  return dropped.length > 0 ? [`this change takes ${listOf(dropped)} off external in the config file`] : [];
}

function isSameLine(a: Field, b: Field): boolean {
  const [one, other] = [locationOf(a), locationOf(b)];
  return one.file === other.file && one.line === other.line;
}
