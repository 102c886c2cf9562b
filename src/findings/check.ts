import type { Cluster } from "../cluster/cluster.ts";
import type { Problem } from "../model/problem.ts";
import type { Severity } from "../model/report.ts";
import { RULES } from "../rules/index.ts";
import type { Rule } from "../rules/rule.ts";

/** A problem with its rule and final severity, not yet turned into lines. */
export interface Detection {
  readonly rule: string;
  readonly severity: Severity;
  readonly problem: Problem;
  readonly cluster: Cluster;
}

export function checkCluster(cluster: Cluster, rules: readonly Rule[] = RULES): Detection[] {
  const overrides = cluster.settings.rules;
  const detections: Detection[] = [];
  for (const rule of rules.filter(({ id }) => overrides[id] !== "off")) {
    for (const problem of rule.check(cluster)) {
      const id = problem.undecided ? "unchecked" : rule.id;
      const severity = overrides[id] ?? (problem.undecided ? "warning" : (problem.severity ?? rule.severity));
      if (severity !== "off") detections.push({ rule: id, severity, problem, cluster });
    }
  }
  return detections;
}
