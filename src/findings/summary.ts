import type { Cluster } from "../cluster/cluster.ts";
import { unique } from "../util/collections.ts";
import { listOf } from "../util/wording.ts";
import type { BaseSummary, ClusterSummary, Report, Severity, Skipped, Summary } from "../model/report.ts";
import type { Root } from "../model/root.ts";
import { RULES } from "../rules/index.ts";
import type { Detection } from "./check.ts";
import { withoutEchoes } from "./fold/consequences.ts";
import { countFindings, toFindings } from "./locate.ts";
import type { Sifted } from "./suppress/unused.ts";

/** What was read for one environment, and its clusters. */
interface Examined {
  readonly files: ReadonlySet<string>;
  readonly skipped: readonly Skipped[];
  /** Each once, though a companion may be in several clusters. */
  readonly roots: readonly Root[];
  readonly clusters: readonly Cluster[];
}

/** The report, and the clusters behind it for a front end that has more to say of them. */
export interface Examination {
  readonly report: Report;
  readonly clusters: readonly Cluster[];
}

interface Comparison extends Omit<BaseSummary, "existing"> {
  readonly existing: readonly Detection[];
}

export function examinationOf(environments: readonly Examined[], sifted: Sifted, base?: Comparison): Examination {
  const clusters = environments.flatMap((environment) => environment.clusters);
  const findings = toFindings(withoutEchoes(sifted.shown), clusters.length > environments.length);
  const files = new Set(environments.flatMap((environment) => [...environment.files]));
  const skipped = new Map(
    environments.flatMap((environment) => environment.skipped).map((entry) => [entry.file, entry]),
  );
  const tally = (severity: Severity): number => findings.filter((finding) => finding.severity === severity).length;
  const { checked, notChecked } = coverageOf(clusters);
  const summary: Summary = {
    files: files.size,
    resources: environments.flatMap(({ roots }) => roots).reduce((total, root) => total + root.resources.length, 0),
    errors: tally("error"),
    warnings: tally("warning"),
    notes: tally("note"),
    suppressed: countFindings(sifted.suppressed),
    ...(base && { base: baseSummary(base) }),
    clusters: clusters.map(clusterSummary),
    checked,
    notChecked: [...notChecked, ...stillUnread(base?.existing ?? [])],
  };
  return {
    clusters,
    report: { version: 1, findings, skipped: [...skipped.values()].filter(({ file }) => !files.has(file)), summary },
  };
}

function baseSummary({ ref, commit, existing }: Comparison): BaseSummary {
  return { ref, ...(commit !== undefined && { commit }), existing: countFindings(existing) };
}

/** An old syntax error is hidden like any old fault, but whatever the change does behind it goes unseen. */
function stillUnread(existing: readonly Detection[]): string[] {
  const files = unique(
    existing.filter(({ rule }) => rule === "parse-error").map(({ problem }) => problem.at.origin.file),
  );
  return files.length > 0
    ? [`${listOf(files)}: a parse-error that the base has too keeps part of it from being read`]
    : [];
}

function coverageOf(clusters: readonly Cluster[]): Pick<Summary, "checked" | "notChecked"> {
  const coverage = clusters.flatMap((cluster) =>
    RULES.map((rule) => {
      const isOff = cluster.settings.rules[rule.id] === "off";
      return isOff ? { notChecked: [`${rule.id}: turned off in the config file`] } : (rule.coverage?.(cluster) ?? {});
    }),
  );
  return {
    checked: unique(coverage.flatMap(({ checked = [] }) => checked)),
    notChecked: unique(coverage.flatMap(({ notChecked = [] }) => notChecked)),
  };
}

function clusterSummary({ settings: { name }, roots }: Cluster): ClusterSummary {
  return {
    ...(name !== undefined && { name }),
    roots: roots.map(({ name, applier, resources }) => ({ name, applier, resources: resources.length })),
  };
}
