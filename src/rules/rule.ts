import type { Cluster } from "../cluster/cluster.ts";
import type { InputProblem, Problem } from "../model/problem.ts";
import type { Severity } from "../model/report.ts";

export interface Rule {
  readonly id: string;
  /** Of a problem that sets none. */
  readonly severity: Severity;
  /** One sentence. */
  readonly summary: string;
  /** A short paragraph for `rules ID` and SARIF: when it fires, and the usual fix. */
  readonly description: string;
  check(cluster: Cluster): Iterable<Problem>;
  /** For the summary: what the rule looked at, and what it had to leave, with the reason. */
  coverage?(cluster: Cluster): Coverage;
}

export interface Coverage {
  /** Such as "references". Equal phrases from several clusters are shown once, so leave counts out. */
  readonly checked?: readonly string[];
  /** Such as "placement: there is no snapshot and no node pool". */
  readonly notChecked?: readonly string[];
}

/** What the loaders already found for a rule. */
export function inputProblems({ roots }: Cluster, rule: InputProblem["rule"]): Problem[] {
  return roots.flatMap((root) => root.problems).filter((problem) => problem.rule === rule);
}
