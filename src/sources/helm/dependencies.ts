// The dependencies of a chart that are not at hand. The chart is rendered without them, and their values are read.
import { createResource } from "../../kube/resource.ts";
import type { Gap } from "../../model/evidence.ts";
import type { InputProblem } from "../../model/problem.ts";
import type { ChartInstall } from "../../model/root.ts";
import { valueAt } from "../../util/json.ts";
import { listOf } from "../../util/wording.ts";
import { NO_CONTENTS } from "../manifests/read.ts";
import type { Rendered } from "../rendering/rendered.ts";
import type { Chart, Dependency } from "./chart.ts";
import { remoteRelease } from "./release.ts";
import { NO_VALUES, scoped, type ValuesLayer } from "./values.ts";

interface Unfetched {
  readonly dependency: Dependency;
  /** Where its values lie in those of the top chart. */
  readonly scope: readonly string[];
}

/** Those that the values do not switch off. */
export function unfetchedDependencies(chart: Chart, values: unknown, above: readonly string[] = []): Unfetched[] {
  return chart.dependencies.flatMap((dependency) => {
    if (!isEnabled(dependency, values, above)) return [];
    const scope = [...above, dependency.alias];
    if (dependency.state === "unfetched") return { dependency, scope };
    return dependency.chart ? unfetchedDependencies(dependency.chart, values, scope) : [];
  });
}

/** As in Helm's chartutil/dependencies.go: the first condition that is a boolean decides, and else any tag that is true. */
function isEnabled({ conditions = [], tags = [] }: Dependency, values: unknown, above: readonly string[]): boolean {
  const isBoolean = (value: unknown): value is boolean => typeof value === "boolean";
  const condition = conditions.map((path) => valueAt(values, ...above, ...path)).find(isBoolean);
  const switches = tags.map((tag) => valueAt(values, "tags", tag)).filter(isBoolean);
  return condition ?? (switches.length === 0 || switches.includes(true));
}

/** A gap, and a release of which only the values are seen, for each. */
export function withoutDependencies(
  unfetched: readonly Unfetched[],
  subject: string,
  { releaseName, namespace }: Pick<ChartInstall, "releaseName" | "namespace">,
  layers: readonly ValuesLayer[],
): Rendered {
  const parts = unfetched.map(({ dependency: { name: chart, alias, version, at }, scope }) => {
    const body = { apiVersion: "helm.sh/v2", kind: "Dependency", metadata: { name: alias } };
    const origin = { ...at.origin, file: at.origin.file, locate: () => at.origin.locate(at.path) };
    const resource = createResource(body, { origin, source: "manifest", namespace });
    const release = { resource, chart, version, releaseName, namespace, createNamespace: false };
    const name = `chart ${[chart, version].filter(Boolean).join(" ")} (dependency of ${subject})`;
    const gap: Gap = { cause: "unfetched-dependency", name, at, namespaces: [namespace] };
    const problem: InputProblem = {
      rule: "unchecked",
      cause: gap.cause,
      gap,
      at,
      message: `the dependency ${chart} of ${subject} was not checked, because it is not fetched`,
      help: `pass --allow-remote, or fetch first:\nhelm dependency build ${subject}`,
      key: alias,
    };
    const values = { ...NO_VALUES, layers: layers.map((layer) => scoped(layer, scope)) };
    return { problem, release: remoteRelease(release, values, gap) };
  });
  const value = listOf(unfetched.map(({ dependency }) => dependency.name));
  return {
    ...NO_CONTENTS,
    problems: parts.map(({ problem }) => problem),
    releases: parts.map(({ release }) => release),
    guesses: parts.length > 0 ? [{ subject: "chart-values", value, setting: "--allow-remote", isPartial: true }] : [],
  };
}
