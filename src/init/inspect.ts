// What `init` learns from a first run.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Cluster } from "../cluster/cluster.ts";
import { compareText, groupBy, unique } from "../util/collections.ts";
import { nameOf } from "../kube/identity.ts";
import { valueAt } from "../util/json.ts";
import { isUnknown } from "../kube/unknown.ts";
import { examine } from "../lint.ts";
import type { InputOptions } from "../model/options.ts";
import type { Finding, Report } from "../model/report.ts";
import { poolsOf } from "../pools/index.ts";

export interface Unresolved {
  /** As `external` takes it. */
  readonly pattern: string;
  readonly neededBy: readonly string[];
  /** Something of almost this name exists, or a file that is left out has it, so it is more likely a mistake than provided elsewhere. */
  readonly hasNearMiss: boolean;
}

export interface Survey {
  readonly report: Report;
  /** Files that look like a cluster's state rather than manifests. */
  readonly snapshots: readonly string[];
  readonly pools: readonly string[];
  /** The directories of each group of alternatives. */
  readonly environments: readonly (readonly string[])[];
  readonly charts: readonly string[];
  readonly unresolved: readonly Unresolved[];
}

export async function survey(options: InputOptions & { readonly cwd: string }): Promise<Survey> {
  const first = await examine({ ...options, config: false });
  const snapshots = unique(first.clusters.flatMap(snapshotsIn));
  const { report, clusters } =
    snapshots.length === 1 ? await examine({ ...options, config: false, snapshot: snapshots }) : first;
  const isPath = (name: string): boolean => existsSync(resolve(options.cwd, name));
  const roots = clusters.flatMap((cluster) => cluster.roots);
  const groups = clusters.map((cluster) => cluster.roots.map(({ name }) => name));
  return {
    report,
    snapshots,
    pools: unique(clusters.flatMap(poolsOf).map(({ name, format }) => `${name} (${format})`)),
    environments: groups.length > 1 && groups.flat().every(isPath) ? groups : [],
    charts: unique(roots.filter(({ applier, name }) => applier === "helm" && isPath(name)).map(({ name }) => name)),
    unresolved: unresolvedIn(report.findings),
  };
}

function snapshotsIn({ applied }: Cluster): string[] {
  return applied
    .filter(({ type, body }) => type === "Node" && valueAt(body, "status", "allocatable") !== undefined)
    .map(({ origin }) => origin.file);
}

function unresolvedIn(findings: readonly Finding[]): Unresolved[] {
  const wanted = findings.flatMap((finding) => {
    const { rule, target } = finding;
    if (!target || !rule.startsWith("missing-") || rule === "missing-key") return [];
    const parts = [target.kind, target.namespace ?? [], target.name].flat();
    // Any other name would be read as a pattern, or is itself the mistake.
    return parts.every((part) => /^[\w.:-]+$/.test(part) && !isUnknown(part))
      ? { pattern: parts.join("/"), finding }
      : [];
  });
  return [...groupBy(wanted, ({ pattern }) => pattern)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([pattern, uses]) => ({
      pattern,
      neededBy: unique(uses.flatMap(({ finding: { resource } }) => (resource ? nameOf(resource) : []))),
      hasNearMiss: uses.some(({ finding }) =>
        /did you mean|^add this|^(turn|give) the (hash|generator)/.test(finding.help),
      ),
    }));
}
