import type { Cluster } from "../cluster/cluster.ts";
import { unique } from "../kube/collections.ts";
import type { BaseSummary, ClusterSummary, Finding, Severity, Summary } from "../model/report.ts";
import type { Root } from "../model/root.ts";
import { RULES } from "../rules/index.ts";

export interface Examined {
  readonly files: number;
  /** Each once, though a companion may be in several clusters. */
  readonly roots: readonly Root[];
  readonly clusters: readonly Cluster[];
  readonly suppressed?: number;
  readonly base?: BaseSummary | undefined;
}

export function summarize(findings: readonly Finding[], examined: Examined): Summary {
  const { files, roots, clusters, suppressed = 0, base } = examined;
  const tally = (severity: Severity): number => findings.filter((finding) => finding.severity === severity).length;
  const coverage = clusters.flatMap((cluster) =>
    RULES.map((rule) => {
      const isOff = cluster.settings.rules[rule.id] === "off";
      return isOff ? { notChecked: [`${rule.id}: turned off in the config file`] } : (rule.coverage?.(cluster) ?? {});
    }),
  );
  return {
    files,
    resources: roots.reduce((total, root) => total + root.resources.length, 0),
    errors: tally("error"),
    warnings: tally("warning"),
    notes: tally("note"),
    suppressed,
    ...(base && { base }),
    clusters: clusters.map(clusterSummary),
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
