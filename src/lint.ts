import { clustersOf } from "./cluster/grouping.ts";
import { checkCluster } from "./findings/check.ts";
import { toFindings } from "./findings/locate.ts";
import { summarize } from "./findings/summary.ts";
import { loadEnvironments } from "./input/environment.ts";
import type { LintOptions } from "./model/options.ts";
import type { Report } from "./model/report.ts";
import { RULE_IDS } from "./rules/index.ts";

/** Checks whether the pods in the input will start. Rejects with a UsageError if the run itself is wrong. */
export async function lint(options: LintOptions = {}): Promise<Report> {
  const environments = await loadEnvironments(options, RULE_IDS);
  const clusters = environments.flatMap(clustersOf);
  const detections = clusters.flatMap((cluster) => checkCluster(cluster));
  const findings = toFindings(detections, clusters.length > environments.length);
  const files = new Set(environments.flatMap((environment) => [...environment.files]));
  const skipped = new Map(
    environments.flatMap((environment) => environment.skipped).map((entry) => [entry.file, entry]),
  );
  const roots = environments.flatMap((environment) => environment.roots);
  return {
    version: 1,
    findings,
    skipped: [...skipped.values()].filter(({ file }) => !files.has(file)),
    summary: summarize(findings, { files: files.size, roots, clusters }),
  };
}
