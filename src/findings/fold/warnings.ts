// Folds the warnings of one cause into one. Errors stay apart, since each marks a line that must change.
import { keyOf } from "../../kube/identity.ts";
import type { Problem } from "../../model/problem.ts";
import type { RuleId } from "../../model/rule-id.ts";
import { ruleById } from "../../rules/index.ts";
import { groupBy } from "../../util/collections.ts";
import type { WeighedProblem } from "../evidence/index.ts";
import { locationOf } from "../locate.ts";
import type { ProblemGroup } from "./shared-faults.ts";

const MOST_LISTED = 10;

export function foldWarnings(groups: readonly ProblemGroup[]): ProblemGroup[] {
  // A change's own warnings are few, and each is worth its line.
  const keyFor = (group: ProblemGroup): unknown =>
    group[0].cluster.before && group[0].rule !== "unchecked" ? group : (causeOf(group[0]) ?? group);
  return [...groupBy(groups, keyFor).values()].map(([first, ...others]) => {
    if (others.length === 0) return first;
    const [lead, ...rest] = first;
    const details = [...(lead.problem.details ?? []), ...listed(others.map(([{ problem }]) => problem))];
    const message = `${lead.problem.message} (and ${others.length} more like it)`;
    return [{ ...lead, problem: { ...lead.problem, message, details } }, ...rest, ...others.flat()];
  });
}

function causeOf({ rule, severity, cluster, problem }: WeighedProblem): string | undefined {
  const cause = severity === "warning" ? sharedCauseOf(rule, problem) : undefined;
  return cause && [cluster.settings.name, rule, cause].join("\n");
}

function sharedCauseOf(rule: RuleId, { gap, caveats = [], doubt, target, cause }: Problem): string | undefined {
  if (rule === "unchecked") return gap?.cause;
  // One setting settles them all.
  const guess = caveats.find((caveat) => caveat.guess)?.guess;
  if (guess) return guess.subject;
  const isOfTarget = ruleById(rule).settledByExternal ?? cause === "broken-link";
  return doubt ?? (target && isOfTarget ? keyOf(target) : undefined);
}

function listed(others: readonly Problem[]): string[] {
  const lines = others.slice(0, MOST_LISTED).map(({ at, message }) => {
    const { file, line } = locationOf(at);
    return `${file}:${line}: ${message}`;
  });
  return others.length > MOST_LISTED ? [...lines, `and ${others.length - MOST_LISTED} more`] : lines;
}
