// The language of the keep-list. A field that no shape names is never copied, whatever a later Kubernetes adds.
import type { ResourceType } from "../../kube/identity.ts";
import { isList, isObject, type JsonObject } from "../../util/json.ts";
import { OMITTED } from "../../model/snapshot.ts";

/** What to keep of a value; undefined keeps nothing. */
export type Shape = (value: unknown) => unknown;

export type CustomKind = readonly [type: ResourceType, plural: string, shape: Shape];

export const whole: Shape = (value) => value;

/** Keeps only the fact that there was a value. */
export const omitted: Shape = () => OMITTED;

/** Of an object, or of each object in a list: the space-separated `names` whole, and `parts` by their own shapes. */
export function fields(names: string, parts: Readonly<Record<string, Shape>> = {}): Shape {
  const shapes = [...(names.match(/\S+/g) ?? []).map((name) => [name, whole] as const), ...Object.entries(parts)];
  return function keep(value): unknown {
    if (isList(value)) return value.map((item) => keep(item) ?? {});
    if (!isObject(value)) return undefined;
    const kept: JsonObject = {};
    for (const [name, shape] of shapes) {
      const part = value[name] === undefined || value[name] === null ? undefined : shape(value[name]);
      if (part !== undefined) kept[name] = part;
    }
    return kept;
  };
}

/** Of a map: each key for which `shapeOf` gives a shape. */
export function entries(shapeOf: (key: string) => Shape | undefined): Shape {
  return (value) => {
    if (!isObject(value)) return undefined;
    const pairs = Object.entries(value).map(([key, entry]) => [key, shapeOf(key)?.(entry)] as const);
    return Object.fromEntries(pairs.filter(([, entry]) => entry !== undefined));
  };
}

export const keysOnly: Shape = entries(() => omitted);

/** For an object or list that means nothing when it is empty. */
export function unlessEmpty(shape: Shape): Shape {
  return (value) => {
    const kept = shape(value);
    return typeof kept === "object" && kept !== null && Object.keys(kept).length === 0 ? undefined : kept;
  };
}

/** Of a list: the items that pass `test`. */
export function only(test: (item: unknown) => boolean, shape: Shape): Shape {
  return unlessEmpty((value) => (isList(value) ? shape(value.filter(test)) : undefined));
}

/** The same shape under each of the space-separated names, for the `parts` of `fields`. */
export function each(names: string, shape: Shape): Record<string, Shape> {
  return Object.fromEntries((names.match(/\S+/g) ?? []).map((name) => [name, shape]));
}

/** Everything that one of the shapes keeps. Each must keep all the items of a list, or none. */
export function union(shapes: readonly Shape[]): Shape {
  return (value) => shapes.map((shape) => shape(value)).reduce(merge, undefined);
}

function merge(a: unknown, b: unknown): unknown {
  if (isList(a) && isList(b)) return a.map((item, i) => merge(item, b[i]));
  if (!isObject(a) || !isObject(b)) return a ?? b;
  return Object.fromEntries(Object.keys({ ...a, ...b }).map((key) => [key, merge(a[key], b[key])]));
}
