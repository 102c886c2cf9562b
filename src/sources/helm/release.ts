// A release that an application declares. Where its chart cannot be rendered, its values are still read.
import { nameOf } from "../../kube/identity.ts";
import { fieldOf } from "../../kube/resource.ts";
import type { RemoteRelease } from "../../model/root.ts";
import type { LoadContext } from "../context.ts";
import { NO_CONTENTS } from "../manifests/read.ts";
import { joinRendered, type Rendered, unseen } from "../rendering/rendered.ts";
import { type ChartRequest, renderChart } from "./render.ts";
import { fieldOfValue, mergeValues, type Values } from "./values.ts";
import { gapProblem, remoteChartGap, withGap } from "../rendering/gaps.ts";

export interface Release extends Omit<RemoteRelease, "values" | "valuesComplete" | "at" | "gap"> {
  /** The version or range that it asks for. */
  readonly version?: string | undefined;
}

export function remoteRelease(
  release: Release,
  { layers, complete }: Values,
  gap = remoteChartGap(release),
): RemoteRelease {
  const { resource } = release;
  return {
    ...release,
    gap,
    values: mergeValues(layers),
    valuesComplete: complete,
    at: (...path) => ({ ...(fieldOfValue(layers, path) ?? fieldOf(resource, "metadata", "name")), resource }),
  };
}

/** With some values unseen, a render would show objects that the cluster never gets. */
export async function renderRelease(
  release: Release,
  values: Values,
  request: Pick<ChartRequest, "directory" | "wait" | "skipCrds" | "at">,
  context: LoadContext,
): Promise<Rendered> {
  const read = { ...NO_CONTENTS, problems: values.problems, uses: [request.directory, ...values.uses] };
  if (values.problems.length > 0) return { ...unseen(release.namespace, ...values.problems), uses: read.uses };
  if (values.complete)
    return joinRendered([read, await renderChart({ ...release, ...request, values: values.layers }, context)]);
  const problem = gapProblem("unknown-value", release.chart, {
    at: request.at,
    message: `the chart of ${nameOf(release.resource)} was not rendered, because some of its values are in a Secret or outside this repository`,
    help: `lint it with values that stand in for them:\nk8s-placement-lint ${context.display(request.directory)} --values FILE`,
    key: "values",
  });
  const gap = { ...remoteChartGap(release), cause: "unknown-value", reads: [request.directory] } as const;
  return { ...read, problems: [withGap(problem, gap)], releases: [remoteRelease(release, values, gap)] };
}
