// Adds to a new finding the changed line that caused it, which may be in another file.
import type { Detection } from "../findings/check.ts";
import { lastingKeyOf, locationOf } from "../findings/locate.ts";
import { startsWithPath } from "../kube/json.ts";
import type { Field, Resource } from "../kube/resource.ts";
import { listOf } from "../kube/wording.ts";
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
  const causes = causesOf(detection).map(({ at, action, removed }) => ({
    at,
    message: `this change ${action}`,
    ...(removed && { removed }),
  }));
  const isShown = (at: Field): boolean => causes.some((cause) => !cause.removed && isSameLine(cause.at, at));
  const related = [...causes, ...(problem.related ?? []).filter(({ at }) => !isShown(at))];
  const details = [...(problem.details ?? []), ...externalDetail(detection)];
  return { ...detection, problem: { ...problem, related, details } };
}

function causesOf(detection: Detection): Edit[] {
  const { at, message, label, details, key } = detection.problem;
  const edits = editsOf(detection.cluster);
  const spoken = new Set(wordsIn([message.split(" "), label, details, key, locationOf(at).excerpt]));
  const isOwn = ({ objects }: Edit): boolean => !!at.resource && objects.includes(at.resource);
  const isAtTheFinding = (edit: Edit): boolean =>
    isOwn(edit) && !edit.removed && (edit.isWhole || startsWithPath(at.path, edit.at.path) || isSameLine(edit.at, at));
  const isItsOwnCause = edits.some(isAtTheFinding);
  const bearingOf = bearingOn(detection, spoken);

  const ranked = edits.flatMap((edit) => {
    const bearing = isOwn(edit) ? Number(!isItsOwnCause && !edit.at.path.includes("image")) : bearingOf(edit);
    if (bearing === 0) return [];
    const isSpokenOf = (edit.isWhole && bearing === TARGET) || [...edit.words].some((word) => spoken.has(word));
    return isItsOwnCause && !isSpokenOf ? [] : [{ edit, score: bearing + (isSpokenOf ? 10 : 0) }];
  });
  const best = ranked.reduce((most, { score }) => Math.max(most, score), 0);
  return ranked
    .filter(({ score }) => score === best)
    .slice(0, MOST_SHOWN)
    .map(({ edit }) => edit);
}

const TARGET = 5;

/** How closely an edit of another object bears on the finding; 0 if not at all. */
function bearingOn(
  { rule, problem: { target, related = [] } }: Detection,
  spoken: ReadonlySet<string>,
): (edit: Edit) => number {
  const targetKey = target && lastingKeyOf(target);
  const shown = new Set(related.map(({ at }) => at.resource));
  const isAboutPlacement = placementRules.some(({ id }) => id === rule);
  const isNamed = ({ name, namespace = "" }: Resource): boolean =>
    spoken.has(name) || spoken.has(`${namespace}/${name}`);
  return ({ objects, isOfPool, isWhole, removed, words }) => {
    if (objects.some((object) => lastingKeyOf(object) === targetKey)) return TARGET;
    // What made the target, such as an ExternalSecret.
    const isMaker = ({ type, namespace }: Resource): boolean => type.includes(".") && namespace === target?.namespace;
    if (target && objects.some((object) => isMaker(object) && (words.has(target.name) || object.name === target.name)))
      return 4;
    if (objects.some((object) => shown.has(object))) return 3;
    if (isOfPool) return isAboutPlacement ? (isWhole && !removed && objects.length < 2 ? 1 : 3) : 0;
    return !target && objects.some(isNamed) ? 2 : 0;
  };
}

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
