// Comparing what a manifest sets with a live object, which also has defaults and what controllers wrote.
import { isList, isObject, own, type Path, valueAt } from "../../kube/json.ts";
import { scaledValue } from "../../kube/quantity.ts";
import { isUnknown } from "../../kube/unknown.ts";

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
  const amountOf = (value: unknown): number | undefined => (typeof value === "string" || typeof value === "number" ? scaledValue(value, 3) : undefined);
  const isQuantity = QUANTITY_MAPS.has(path.at(-2)) || path.at(-1) === "sizeLimit" || path.at(-1) === "divisor";
  return isQuantity && amountOf(mine) === amountOf(theirs) ? undefined : { path, mine, theirs };
}

export function firstOf<T, R>(items: Iterable<T>, find: (item: T) => R | undefined): R | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}

const POD_FIELDS = ["restartPolicy", "serviceAccountName", "nodeSelector"];

/**
 * A change to a pod spec. A snapshot may leave out commands and environments, so those count only where it has them;
 * and admission may have added containers and variables.
 */
export function podDifference(mine: unknown, theirs: unknown, path: Path, containerFields: readonly string[]): Difference | undefined {
  const byName = (list: unknown, others: unknown, at: Path, compare: (item: unknown, other: unknown, at: Path) => Difference | undefined): Difference | undefined =>
    firstOf(isList(list) ? list.entries() : [], ([i, item]) => {
      const name = valueAt(item, "name");
      const other = isList(others) ? others.findLast((each) => valueAt(each, "name") === name) : undefined;
      return isPlaceholder(name) ? undefined : compare(item, other, [...at, i]);
    });
  const compareContainer = (container: unknown, other: unknown, at: Path): Difference | undefined => {
    if (!other) return { path: [...at, "name"], mine: valueAt(container, "name"), theirs: undefined };
    const field = (key: string): Difference | undefined => differenceOf(valueAt(container, key), valueAt(other, key), [...at, key]);
    return (
      firstOf(containerFields, field) ??
      firstOf(["command", "args"].filter((key) => valueAt(other, key)), field) ??
      byName(valueAt(container, "env"), valueAt(other, "env"), [...at, "env"], (variable, old, where) =>
        valueAt(old, "value") === undefined ? undefined : differenceOf(valueAt(variable, "value"), valueAt(old, "value"), [...where, "value"]),
      )
    );
  };
  if (!valueAt(theirs, "containers")) return undefined;
  return (
    firstOf(["containers", "initContainers"], (list) => byName(valueAt(mine, list), valueAt(theirs, list), [...path, list], compareContainer)) ??
    firstOf(POD_FIELDS, (key) => {
      const isDefault = valueAt(theirs, key) === undefined && /^(Always|default)$/.test(String(valueAt(mine, key)));
      return isDefault ? undefined : differenceOf(valueAt(mine, key), valueAt(theirs, key), [...path, key]);
    })
  );
}
