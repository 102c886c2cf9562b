import type { Cluster } from "../cluster/cluster.ts";
import type { Problem } from "../model/problem.ts";
import type { Severity } from "../model/report.ts";
import type { RuleId } from "../model/rule-id.ts";
import { RULES } from "../rules/index.ts";
import type { Rule } from "../rules/rule.ts";

/** A problem with its rule and final severity, not yet turned into lines. */
export interface Detection {
  readonly rule: RuleId;
  readonly severity: Severity;
  readonly problem: Problem;
  readonly cluster: Cluster;
}

/** Lower is worse. */
export const SEVERITY_ORDER = { error: 0, warning: 1, note: 2 };

export function checkCluster(cluster: Cluster, rules: readonly Rule[] = RULES): Detection[] {
  return rules
    .filter(({ id }) => cluster.settings.rules[id] !== "off")
    .flatMap((rule) => [...rule.check(cluster)].flatMap((problem) => detectionOf(rule, problem, cluster) ?? []));
}

/** Undefined if the config file turns its rule off. */
export function detectionOf(rule: Rule, reported: Problem, cluster: Cluster): Detection | undefined {
  const problem = capIfConditional(withCaveats(reported, rule), rule);
  const id = problem.undecided ? "unchecked" : rule.id;
  const severity = cluster.settings.rules[id] ?? (problem.undecided ? "warning" : (problem.severity ?? rule.severity));
  return severity === "off" ? undefined : { rule: id, severity, problem, cluster };
}

/** The fault of an object that may never be created is not certain. */
function capIfConditional(problem: Problem, rule: Rule): Problem {
  const condition = problem.at.resource?.onlyIf;
  if (condition === undefined || (problem.severity ?? rule.severity) !== "error") return problem;
  const details = [...(problem.details ?? []), `only if it is created: ${condition} could not be evaluated`];
  return { ...problem, severity: "warning", details };
}

function withCaveats(problem: Problem, rule: Rule): Problem {
  if (!problem.caveats?.length) return problem;
  const added = problem.caveats.flatMap(({ detail }) => detail ?? []);
  const severity = problem.severity ?? rule.severity;
  return {
    ...problem,
    severity: severity === "error" ? "warning" : severity,
    ...(added.length > 0 && { details: [...(problem.details ?? []), ...added] }),
  };
}
