// Comparing what a manifest sets with a live object, which also has defaults and what controllers wrote.
import { isList, isObject, listAt, objectAt, own, type Path, valueAt } from "../../util/json.ts";
import { scaledValue } from "../../kube/quantity.ts";
import { isUnknown } from "../../kube/unknown.ts";
import { isApiAccessVolume } from "../../kube/workload.ts";

export interface Difference {
  readonly path: Path;
  readonly mine: unknown;
  readonly theirs: unknown;
}

const QUANTITY_MAPS = new Set<unknown>(["requests", "limits", "capacity", "overhead"]);
const isPlaceholder = (value: unknown): boolean => typeof value === "string" && isUnknown(value);

/** The first thing that `mine` sets and `theirs` does not have. A zero value is the same as none. */
export function differenceOf(mine: unknown, theirs: unknown, path: Path = []): Difference | undefined {
  if (mine === undefined || mine === theirs || isPlaceholder(mine) || isPlaceholder(theirs)) return undefined;
  if (isList(mine)) {
    const others = isList(theirs) ? theirs : [];
    if (mine.length !== others.length) return { path, mine, theirs };
    return firstOf(mine.keys(), (i) => differenceOf(mine[i], others[i], [...path, i]));
  }
  if (isObject(mine)) {
    const keys = Object.keys(mine).filter((key) => !isUnknown(key));
    return firstOf(keys, (key) => differenceOf(own(mine, key), valueAt(theirs, key), [...path, key]));
  }
  if (!mine && theirs === undefined) return undefined;
  const amountOf = (value: unknown): number | undefined =>
    typeof value === "string" || typeof value === "number" ? scaledValue(value, 3) : undefined;
  const isQuantity = QUANTITY_MAPS.has(path.at(-2)) || path.at(-1) === "sizeLimit" || path.at(-1) === "divisor";
  return isQuantity && amountOf(mine) === amountOf(theirs) ? undefined : { path, mine, theirs };
}

/** The same, but only in values that both have: a snapshot leaves some out. */
function changeIn(mine: unknown, theirs: unknown, path: Path): Difference | undefined {
  if (theirs === undefined) return undefined;
  if (isObject(mine) && isObject(theirs))
    return firstOf(Object.keys(mine), (key) => changeIn(mine[key], own(theirs, key), [...path, key]));
  if (isList(mine) && isList(theirs) && mine.length === theirs.length)
    return firstOf(mine.keys(), (i) => changeIn(mine[i], theirs[i], [...path, i]));
  // The API server fills in a zero.
  return mine ? differenceOf(mine, theirs, path) : undefined;
}

export function firstOf<T, R>(items: Iterable<T>, find: (item: T) => R | undefined): R | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Fields that every snapshot keeps, so that their absence there is a difference too. */
const KEPT = { pod: ["nodeSelector", "hostNetwork", "hostPID", "hostIPC"], container: ["resources", "envFrom"] };
/** Admission and the API server add to these, or let them change. */
const FLUID = new Set([
  "containers",
  "initContainers",
  "env",
  "volumes",
  "volumeMounts",
  "tolerations",
  "affinity",
  "topologySpreadConstraints",
  "imagePullSecrets",
  "schedulingGates",
  "activeDeadlineSeconds",
  "image",
]);

type Compare = (mine: unknown, theirs: unknown, path: Path) => Difference | undefined;

/** Compares the items of a list by a key, since admission may have added others. */
function inList(list: string, key: string, compare: Compare): Compare {
  return (mine, theirs, path) =>
    firstOf(listAt(mine, list).entries(), ([i, item]) => {
      const id = valueAt(item, key);
      const isRepeated = listAt(mine, list).filter((each) => valueAt(each, key) === id).length > 1;
      if (isRepeated || isPlaceholder(id) || isApiAccessVolume(item)) return undefined;
      const other = listAt(theirs, list).findLast((each) => valueAt(each, key) === id);
      return other
        ? compare(item, other, [...path, list, i])
        : { path: [...path, list, i, key], mine: id, theirs: undefined };
    });
}

function inFields(kept: readonly string[], lists: readonly Compare[]): Compare {
  return (mine, theirs, path) =>
    firstOf(Object.entries(objectAt(mine)), ([key, value]) => {
      const compare = kept.includes(key) ? differenceOf : FLUID.has(key) ? undefined : changeIn;
      return compare?.(value, valueAt(theirs, key), [...path, key]);
    }) ?? firstOf(lists, (compare) => compare(mine, theirs, path));
}

/** A field that every snapshot keeps and the live object lacks. Where it has one, admission may have changed it. */
export function gainIn(keys: string, ...within: Path): Compare {
  return (mine, theirs, path) =>
    firstOf(keys.split(" "), (key) =>
      valueAt(theirs, ...within, key) === undefined
        ? differenceOf(valueAt(mine, ...within, key), undefined, [...path, ...within, key])
        : undefined,
    );
}

const SECURITY = gainIn(
  "runAsUser runAsGroup runAsNonRoot fsGroup privileged readOnlyRootFilesystem capabilities seccompProfile",
  "securityContext",
);

/** A change to a pod spec. `alsoKept` names further fields of a container to compare. */
export function podDifference(
  mine: unknown,
  theirs: unknown,
  path: Path,
  alsoKept: readonly string[] = [],
): Difference | undefined {
  const container = inFields(
    [...KEPT.container, ...alsoKept],
    [inList("env", "name", changeIn), inList("volumeMounts", "mountPath", changeIn), gainIn("ports"), SECURITY],
  );
  const pod = inFields(KEPT.pod, [
    inList("containers", "name", container),
    inList("initContainers", "name", container),
    inList("volumes", "name", changeIn),
    gainIn("serviceAccountName priorityClassName runtimeClassName imagePullSecrets"),
    SECURITY,
  ]);
  return valueAt(theirs, "containers") ? pod(mine, theirs, path) : undefined;
}
