// A `helm_release` whose chart is in the repository or can be fetched, rendered.
import { resolve } from "node:path";
import { identityOf } from "../../kube/identity.ts";
import { fieldOf } from "../../kube/resource.ts";
import { LoadContext } from "../context.ts";
import { isChart } from "../helm/chart.ts";
import { unknownKeys } from "../helm/placeholders.ts";
import { fetchFailure } from "../helm/release.ts";
import { renderChart } from "../helm/render.ts";
import { chartAt, fetchChart } from "../remote/charts.ts";
import { atUsersFiles } from "../remote/origins.ts";
import { knownText, valueIn } from "./eval/value.ts";
import type { BlockInstance, Yield } from "./objects/block.ts";

/** Leaves the release as it is, with only its values seen, if the chart cannot be had or too much is unknown. */
export function chartRenderer(workingDirectory: string, context: LoadContext, consumed: Set<string>) {
  return async (unrendered: Yield, { args, address, onlyIf }: BlockInstance): Promise<Yield> => {
    const [release] = unrendered.releases ?? [];
    const [chart, repository, version] = ["chart", "repository", "version"].map((name) => {
      const value = valueIn(args, name);
      return value ? knownText(value) : "";
    });
    if (!release || chart === undefined || repository === undefined || version === undefined) return unrendered;
    const { releaseName, namespace, createNamespace, values, valuesComplete, resource, gap } = release;
    const isRemote = `${repository}${chart}`.includes("://");
    const reference = { ...(repository === "" ? chartAt(chart) : { repository, name: chart }), version };
    const { path: directory, unavailable } = isRemote
      ? await fetchChart(reference, context)
      : { path: resolve(workingDirectory, repository, chart), unavailable: undefined };
    if (unavailable?.hasFailed)
      return { ...unrendered, problems: [...(unrendered.problems ?? []), fetchFailure(gap, unavailable)] };
    if (directory === undefined || !context.workspace.allows(directory) || !isChart(directory, context))
      return unrendered;
    consumed.add(directory);
    if (!valuesComplete) return unrendered;

    const at = fieldOf(resource, "spec", "chart");
    const request = {
      releaseName,
      namespace,
      directory,
      createNamespace,
      values: [release],
      wait: !!unrendered.waitsBy,
      at,
    };
    const rendered = await renderChart({ ...request, capabilities: { canLookUp: true } }, context);
    const { uses = [], problems, resources, releases } = atUsersFiles(rendered, () => at, context);
    for (const used of uses) consumed.add(used);
    const unknowns = unknownKeys(values);
    if (resources.length === 0 && problems.length > 0) {
      // A placeholder in place of a value may be what broke the template.
      const isExcused = unknowns.length > 0 && problems.some(({ cause }) => cause !== "unfetched-dependency");
      return isExcused ? unrendered : { ...unrendered, problems };
    }
    // A template takes any placeholder for true.
    const unknownSwitch = unknowns.find((key) => /enable|create|install/i.test(key));
    const condition = onlyIf ?? (unknownSwitch && `the value ${unknownSwitch} of ${address}`);
    return {
      ...unrendered,
      releases,
      resources: condition ? resources.map((one) => ({ ...one, onlyIf: condition })) : resources,
      problems,
      expected: createNamespace ? [{ identity: identityOf("Namespace", undefined, namespace), at, addsKeys: [] }] : [],
    };
  };
}
