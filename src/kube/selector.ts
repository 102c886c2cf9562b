import type { LabelSelector, LabelSelectorRequirement } from "./api.ts";
import { own } from "../util/json.ts";
import { type Answer, answer, every, isUnknown, not, some, textEquals } from "./unknown.ts";

export type Labels = Readonly<Record<string, string>>;

/** A selector as one list, with each `matchLabels` entry as an `In` requirement. */
export function requirementsOf(selector: LabelSelector): LabelSelectorRequirement[] {
  const { matchLabels = {}, matchExpressions = [] } = selector;
  const requirements: LabelSelectorRequirement[] = [];
  for (const key in matchLabels) requirements.push({ key, operator: "In", values: [matchLabels[key] ?? ""] });
  for (const expression of matchExpressions) requirements.push(expression);
  return requirements;
}

/** As in the API, an absent selector matches nothing and an empty one everything. */
export function selects(selector: LabelSelector | undefined, labels: Labels): Answer {
  return selector ? every(requirementsOf(selector), (requirement) => satisfies(labels, requirement)) : "no";
}

export function satisfies(labels: Labels, { key = "", operator, values = [] }: LabelSelectorRequirement): Answer {
  const value = own(labels, key);
  if (operator === "In" && value !== undefined && values.includes(value)) return "yes";
  if (value === undefined && (isUnknown(key) || Object.keys(labels).some(isUnknown))) return "unknown";
  const listed = (): Answer => (value === undefined ? "no" : some(values, (other) => textEquals(value, other)));
  switch (operator) {
    case "In":
      return listed();
    case "NotIn":
      return not(listed());
    case "Exists":
      return answer(value !== undefined);
    case "DoesNotExist":
      return answer(value === undefined);
    default:
      return isUnknown(operator) ? "unknown" : "no";
  }
}

/** In the syntax of `kubectl -l`. */
export function formatSelector(selector: LabelSelector): string {
  const parts = requirementsOf(selector).map(({ key = "", operator = "", values = [] }) => {
    if (operator === "Exists") return key;
    if (operator === "DoesNotExist") return `!${key}`;
    if (values.length === 1) return `${key}${operator === "In" ? "=" : "!="}${values.join("")}`;
    return `${key} ${operator.toLowerCase()} (${values.join(",")})`;
  });
  return parts.join(",");
}

/** Reads the syntax of `kubectl -l`; undefined if it is not that. */
export function parseSelector(text: string): LabelSelector | undefined {
  const matchExpressions = text.split(/,(?![^(]*\))/).map((part) => parseRequirement(part.trim()));
  return matchExpressions.every((requirement) => requirement !== undefined) ? { matchExpressions } : undefined;
}

function parseRequirement(text: string): LabelSelectorRequirement | undefined {
  const [, negated, key, rest] = /^(!?)\s*([\w./-]+)\s*(.*)$/.exec(text) ?? [];
  if (key === undefined || rest === undefined) return undefined;
  if (rest === "") return { key, operator: negated ? "DoesNotExist" : "Exists" };
  const [, operator, values] = /^(==?|!=)\s*([\w.-]*)$/.exec(rest) ?? /^(in|notin)\s*\(([\w., -]*)\)$/.exec(rest) ?? [];
  if (negated || values === undefined) return undefined;
  const excludes = operator === "!=" || operator === "notin";
  return { key, operator: excludes ? "NotIn" : "In", values: values.split(",").map((value) => value.trim()) };
}
