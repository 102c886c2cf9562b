// Folds the warnings of one cause into one. Errors stay apart, since each marks a line that must change.
import type { Problem } from "../../model/problem.ts";
import { groupBy } from "../../util/collections.ts";
import type { WeighedProblem } from "../evidence/index.ts";
import { locationOf } from "../locate.ts";
import type { ProblemGroup } from "./shared-faults.ts";

const MOST_LISTED = 10;

export function foldWarnings(groups: readonly ProblemGroup[]): ProblemGroup[] {
  return [...groupBy(groups, (group) => causeOf(group[0]) ?? group).values()].map(([first, ...others]) => {
    if (others.length === 0) return first;
    const [lead, ...rest] = first;
    const details = [...(lead.problem.details ?? []), ...listed(others.map(([{ problem }]) => problem))];
    const message = `${lead.problem.message} (and ${others.length} more like it)`;
    return [{ ...lead, problem: { ...lead.problem, message, details } }, ...rest, ...others.flat()];
  });
}

function causeOf({ rule, severity, cluster, problem: { gap } }: WeighedProblem): string | undefined {
  return severity === "warning" && rule === "unchecked" && gap
    ? [cluster.settings.name, gap.cause].join("\n")
    : undefined;
}

function listed(others: readonly Problem[]): string[] {
  const lines = others.slice(0, MOST_LISTED).map(({ at, message }) => {
    const { file, line } = locationOf(at);
    return `${file}:${line}: ${message}`;
  });
  return others.length > MOST_LISTED ? [...lines, `and ${others.length - MOST_LISTED} more`] : lines;
}
