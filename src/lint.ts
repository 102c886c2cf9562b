// The pipeline: load → clusters → rules → suppressions → comparison with the base → report.
import { clustersOf } from "./baseline/redeclared-pools.ts";
import type { Cluster } from "./cluster/cluster.ts";
import { checkCluster } from "./findings/check.ts";
import { locationOf } from "./findings/locate.ts";
import { type Examination, examinationOf } from "./findings/summary.ts";
import { applySuppressions, type Checked } from "./findings/suppress/unused.ts";
import { type Environment, loadEnvironments } from "./sources/environment.ts";
import { isPartial, suppressionComments } from "./sources/suppressions.ts";
import type { LintOptions } from "./model/options.ts";
import type { Report } from "./model/report.ts";
import { RULE_IDS } from "./rules/index.ts";

/** Checks whether the pods in the input will start. Rejects with a UsageError if the run itself is wrong. */
export async function lint(options: LintOptions = {}): Promise<Report> {
  return (await examine(options)).report;
}

export async function examine(options: LintOptions): Promise<Examination> {
  if (options.base === undefined) {
    const checked = (await load(options)).map((environment) => check(environment, clustersOf(environment), options));
    return examinationOf(checked, applySuppressions(checked));
  }
  const { resolveBase, withBaseline } = await import("./baseline/load/index.ts");
  const { changedClusters, compare } = await import("./baseline/index.ts");
  const revision = await resolveBase(options.base, options);
  return withBaseline(await load(options), { revision, options, ruleIds: RULE_IDS }, (pairs) => {
    const sides = pairs.map(({ head, base }) => {
      const clusters = changedClusters(head, base);
      const earlier = clusters.flatMap(({ before }) => before ?? []);
      return { head: check(head, clusters, options), base: check(base, earlier, options) };
    });
    const checked = sides.map(({ head }) => head);
    const { shown, suppressed } = applySuppressions(checked);
    const { fresh, existing } = compare(shown, applySuppressions(sides.map(({ base }) => base)).shown);
    return examinationOf(checked, { shown: fresh, suppressed }, { ...revision, existing });
  });
}

async function load(options: LintOptions): Promise<Environment[]> {
  const environments = await loadEnvironments(options, RULE_IDS);
  if (!options.trackedOnly) return environments;
  return (await import("./baseline/load/index.ts")).withoutUntracked(environments, options);
}

function check(environment: Environment, clusters: Cluster[], options: LintOptions): Environment & Checked {
  const detections = clusters.flatMap((cluster) => checkCluster(cluster));
  const comments = suppressionComments(
    environment,
    detections.map(({ problem }) => locationOf(problem.at).file),
  );
  return { ...environment, clusters, detections, comments, isPartial: isPartial(environment, options) };
}
