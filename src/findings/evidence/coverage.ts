// What a run looked at and what it had to leave: the summary's "checked" and "not checked" lines.
import type { Cluster } from "../../cluster/cluster.ts";
import type { InputProblem } from "../../model/problem.ts";
import type { Summary } from "../../model/report.ts";
import type { Root } from "../../model/root.ts";
import { ruleById, RULES } from "../../rules/index.ts";
import type { Coverage, Rule } from "../../rules/rule.ts";
import { unique } from "../../util/collections.ts";
import { listOf } from "../../util/wording.ts";
import type { RuleProblem } from "../check.ts";

/** `existing` holds the problems that `--base` hides because the base revision has them too. */
export function coverageOf(
  clusters: readonly Cluster[],
  existing: readonly RuleProblem[],
): Pick<Summary, "checked" | "notChecked"> {
  const coverage = clusters.flatMap((cluster) => RULES.map((rule) => ruleCoverage(rule, cluster)));
  return {
    checked: unique(coverage.flatMap(({ checked = [] }) => checked)),
    notChecked: [...unique(coverage.flatMap(({ notChecked = [] }) => notChecked)), ...stillUnread(existing)],
  };
}

function ruleCoverage(rule: Rule, cluster: Cluster): Coverage {
  if (cluster.settings.rules[rule.id] === "off") return { notChecked: [`${rule.id}: turned off in the config file`] };
  return rule.coverage?.(cluster) ?? {};
}

/** An old syntax error is hidden like any old fault, but whatever the change does in that file goes unseen. */
function stillUnread(existing: readonly RuleProblem[]): string[] {
  const files = unique(existing.filter(meansUnreadInput).map(({ problem }) => problem.at.origin.file));
  return files.length > 0
    ? [`${listOf(files)}: a parse-error that the base has too keeps part of it from being read`]
    : [];
}

/** Whether the rule is on, and had what it needs to check anything in this cluster. */
export function couldFire(rule: Rule, cluster: Cluster): boolean {
  const { checked = [], notChecked = [] } = ruleById(rule.coverageFrom ?? rule.id).coverage?.(cluster) ?? {};
  return cluster.settings.rules[rule.id] !== "off" && (checked.length > 0 || notChecked.length === 0);
}

/** The problems that stand for a part of the input that was not read. */
export function unreadInputOf(roots: readonly Root[]): InputProblem[] {
  return roots.flatMap(({ problems }) => problems.filter(meansUnreadInput));
}

export function hasUnreadInput({ roots }: Cluster): boolean {
  return roots.some(({ problems }) => problems.some(meansUnreadInput));
}

function meansUnreadInput({ rule }: Pick<RuleProblem, "rule">): boolean {
  return ruleById(rule).meansUnreadInput === true;
}
