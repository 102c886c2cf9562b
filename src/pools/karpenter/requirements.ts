// A Karpenter pool is a set of possible nodes: its labels and requirements, intersected key by key.
import { isUnknown } from "../../kube/unknown.ts";
import type { Declared } from "../declared.ts";
import { allows, CHOSEN, type LabelEntry, PERHAPS, standardKey, UNKNOWN } from "../labels.ts";
import type { LabelRange } from "../pool.ts";

export interface Requirements {
  readonly ranges: ReadonlyMap<string, LabelRange>;
  /** Keys that no node may have. */
  readonly forbidden: ReadonlySet<string>;
}

export function requirementsFrom(labels: readonly LabelEntry[], list: Declared): Requirements {
  const ranges = new Map(labels.map(([key, range]) => [standardKey(key), range]));
  const forbidden = new Set<string>();
  for (const requirement of list.items) {
    const key = standardKey(requirement.get("key").text ?? "");
    const range = rangeOf(requirement);
    const earlier = ranges.get(key);
    if (range) ranges.set(key, earlier ? intersection(earlier, range) : range);
    else forbidden.add(key);
  }
  return { ranges, forbidden };
}

function rangeOf(requirement: Declared): LabelRange | undefined {
  const values = requirement.get("values");
  const { at } = values.isSet ? values : requirement;
  const bound = values.get(0).number;
  const operator = requirement.get("operator").text ?? "";
  if (operator === "In") return values.isUnknown ? { ...UNKNOWN, at } : { values: values.texts, at };
  if (operator === "DoesNotExist") return undefined;
  if (operator === "Exists") return { ...CHOSEN, at };
  if (operator === "NotIn") return { ...(values.texts.some(isUnknown) ? UNKNOWN : CHOSEN), except: values.texts, at };
  if (bound === undefined) return { ...PERHAPS, at };
  const limits = new Map<string, LabelRange>([
    ["Gt", { above: bound }],
    ["Gte", { above: bound - 1 }],
    ["Lt", { below: bound }],
    ["Lte", { below: bound + 1 }],
  ]).get(operator);
  return limits ? { ...CHOSEN, ...limits, at } : { ...PERHAPS, at };
}

function intersection(a: LabelRange, b: LabelRange): LabelRange {
  if (a.values) return { ...a, values: a.values.filter((value) => isUnknown(value) || allows(b, value)) };
  if (b.values) return intersection(b, a);
  const tightest = (pick: (x: number, y: number) => number, x?: number, y?: number): number | undefined =>
    x === undefined || y === undefined ? (x ?? y) : pick(x, y);
  return {
    open: a.open === "chosen" ? b.open : a.open,
    except: [...(a.except ?? []), ...(b.except ?? [])],
    above: tightest(Math.max, a.above, b.above),
    below: tightest(Math.min, a.below, b.below),
    at: a.at,
  };
}

/** Finds the first of these labels that the requirements rule out. */
export function conflictWith(
  { ranges, forbidden }: Requirements,
  labels: Iterable<LabelEntry>,
): LabelEntry | undefined {
  return [...labels].find(([key, { values = [] }]) => {
    const range = ranges.get(key);
    return forbidden.has(key) || (range !== undefined && !values.every((value) => allows(range, value)));
  });
}

/** Returns the greatest number that a label may hold, or undefined if it has no upper bound. */
export function greatest(range: LabelRange | undefined): number | undefined {
  const most = range?.values ? Math.max(...range.values.map(Number)) : (range?.below ?? NaN) - 1;
  return Number.isFinite(most) ? most : undefined;
}
