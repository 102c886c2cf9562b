// Matches node selectors against the values that a label may have, so that one matcher serves nodes and pools. It
// mirrors staging/src/k8s.io/component-helpers/scheduling/corev1/nodeaffinity/nodeaffinity.go.
import type { NodeSelector, NodeSelectorRequirement } from "../../kube/api.ts";
import { groupBy, unique } from "../../util/collections.ts";
import { childOf, type Field } from "../../kube/resource.ts";
import { type Answer, answer, every, isUnknown, mayEqual, not, some } from "../../kube/unknown.ts";
import { allows, standardKey } from "../../pools/labels.ts";
import type { LabelRange } from "../../pools/pool.ts";

/** The key under which `matchFields` reads a node's name. No label can have it. */
export const NODE_NAME = "node name";

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
  /** A `nodeSelector` entry, or an item of `matchExpressions`. */
  readonly at: Field;
}

/** A clause is all the requirements on one key. They are matched together, since a node has one value for it. */
export type Clause = readonly [Requirement, ...Requirement[]];
/** A term matches a node when every one of its clauses does. */
export type Term = readonly Clause[];

interface Labelled {
  label(key: string): LabelRange | undefined;
}

export function termOf(requirements: readonly Requirement[]): Term {
  return [...groupBy(requirements, ({ key }) => key).values()];
}

export function termsOf({ nodeSelectorTerms = [] }: NodeSelector, at: Field): Term[] {
  return nodeSelectorTerms.map(({ matchExpressions = [], matchFields = [] }, i) => {
    const termAt = childOf(at, "nodeSelectorTerms", i);
    const read = (list: readonly NodeSelectorRequirement[], name: string, fixedKey?: string): Requirement[] =>
      list.map(({ key = "", operator = "", values = [] }, j) => {
        return { key: fixedKey ?? key, operator, values, at: childOf(termAt, name, j) };
      });
    const requirements = [
      ...read(matchExpressions, "matchExpressions"),
      ...read(matchFields, "matchFields", NODE_NAME),
    ];
    // An empty term matches nothing.
    return termOf(requirements.length > 0 ? requirements : [{ key: "", operator: "In", values: [], at: termAt }]);
  });
}

/** Combines two lists of terms into one that matches the nodes that both lists match. */
export function bothOf(these: readonly Term[], those: readonly Term[]): Term[] {
  return these.flatMap((one) => those.map((other) => termOf([...one.flat(), ...other.flat()])));
}

export function matchesTerms(nodeInfo: Labelled, terms: readonly Term[]): Answer {
  let result: Answer = "no";
  for (const term of terms) {
    const matches = every(term, (clause) => matchesClause(nodeInfo, clause));
    if (matches === "yes") return matches;
    if (matches === "unknown") result = matches;
  }
  return result;
}

export function matchesClause(nodeInfo: Labelled, clause: Clause): Answer {
  const range = nodeInfo.label(clause[0].key);
  const holdsFor = (value: string | undefined): Answer => every(clause, (requirement) => holds(requirement, value));
  if (!range || range.values?.length === 0) return isUnknown(clause[0].key) ? "unknown" : holdsFor(undefined);
  const present = range.values ? some(range.values, holdsFor) : matchesOpen(range, clause);
  if (!range.mayBeAbsent) return present;
  const absent = holdsFor(undefined);
  if (range.open === "chosen") return absent === "yes" ? absent : present;
  return present === absent ? present : "unknown";
}

function matchesOpen(range: LabelRange, clause: Clause): Answer {
  if (!isPossible(range, clause)) return "no";
  const isGiven = ({ operator, values }: Requirement): boolean =>
    operator === "Exists" || (operator === "NotIn" && !values.some((value) => allows(range, value)));
  return range.open === "chosen" || clause.every(isGiven) ? "yes" : "unknown";
}

function isPossible(range: LabelRange, clause: Clause): boolean {
  const listed = clause.find(({ operator }) => operator === "In");
  if (listed) {
    return listed.values.some(
      (value) => (isUnknown(value) || allows(range, value)) && clause.every((other) => holds(other, value) !== "no"),
    );
  }
  const bounds = (wanted: string): number[] =>
    clause
      .filter(({ operator, values }) => operator === wanted && !values.some(isUnknown))
      .map(({ values }) => integerOf(values[0]));
  const above = Math.max(range.above ?? -Infinity, ...bounds("Gt"));
  const below = Math.min(range.below ?? Infinity, ...bounds("Lt"));
  return below - above > 1 && !clause.some(({ operator }) => operator === "DoesNotExist");
}

function holds({ operator, values }: Requirement, value: string | undefined): Answer {
  switch (operator) {
    case "In":
      return isAmong(value, values);
    case "NotIn":
      return not(isAmong(value, values));
    case "Exists":
      return answer(value !== undefined);
    case "DoesNotExist":
      return answer(value === undefined);
    case "Gt":
    case "Lt": {
      if (value !== undefined && (isUnknown(value) || isUnknown(values[0]))) return "unknown";
      const difference = integerOf(value) - integerOf(values[0]);
      return answer(operator === "Gt" ? difference > 0 : difference < 0);
    }
    default:
      return "unknown";
  }
}

function isAmong(value: string | undefined, values: readonly string[]): Answer {
  if (value === undefined) return "no";
  if (values.includes(value)) return "yes";
  return values.some((listed) => mayEqual(listed, value)) ? "unknown" : "no";
}

function integerOf(text = ""): number {
  return /^[+-]?\d+$/.test(text) ? Number(text) : NaN;
}

/** Lists the only values of a label that the terms accept. It is undefined if they do not limit it to a list. */
export function acceptedValues(terms: readonly Term[], key: string): string[] | undefined {
  const lists = terms.map(
    (term) => term.flat().find((r) => r.operator === "In" && standardKey(r.key) === standardKey(key))?.values,
  );
  return lists.every((list) => list !== undefined) ? unique(lists.flat()) : undefined;
}

/** Formats a requirement as `zone In [a, b]` or `zone=a`. */
export function formatRequirement({ key, operator, values }: Pick<Requirement, "key" | "operator" | "values">): string {
  if (key === "") return "an empty term";
  if (operator === "In" && values.length === 1) return `${key}=${values.join("")}`;
  return values.length === 0 ? `${key} ${operator}` : `${key} ${operator} [${values.join(", ")}]`;
}

export function formatTerms(terms: readonly Term[]): string {
  return terms.map((term) => term.flat().map(formatRequirement).join(" and ")).join(" or ");
}
