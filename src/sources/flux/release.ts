// What a Flux HelmRelease installs.
import { listAt, objectAt, textAt, textsAt, valueAt } from "../../util/json.ts";
import { childOf, fieldOf, type Resource } from "../../kube/resource.ts";
import { HELM_HOOK } from "../../model/applications.ts";
import type { RemoteRelease } from "../../model/root.ts";
import type { LoadContext } from "../context.ts";
import type { Scope } from "../applications/scope.ts";
import { locateSource, type SourceReference } from "../applications/locate.ts";
import { type Release, remoteRelease, renderRelease } from "../helm/release.ts";
import {
  embeddedValues,
  inlineValues,
  joinValues,
  NO_VALUES,
  readValues,
  typedValue,
  UNSEEN_VALUES,
  type Values,
  withValue,
} from "../helm/values.ts";
import { amend, amendmentsAt, generatedKustomization } from "../kustomize/amend.ts";
import { renderKustomization } from "../kustomize/build.ts";
import { layerOf } from "../kustomize/layers.ts";
import { joinRendered, type Rendered } from "../rendering/rendered.ts";
import { fluxSource, sourceObject } from "./source-ref.ts";

const CHART = ["spec", "chart", "spec"];

/** The result is undefined for a chart that comes from a chart repository. */
export function sourceOfRelease(declarer: Resource, scope: Scope): SourceReference | undefined {
  const chart = objectAt(declarer.body, ...CHART);
  if (!/^(GitRepository|Bucket)$/.test(textAt(chart, "sourceRef", "kind") ?? "")) return undefined;
  return fluxSource(
    declarer,
    chart.sourceRef,
    textAt(chart, "chart") ?? "",
    fieldOf(declarer, ...CHART, "chart"),
    scope,
  );
}

function releaseOf(resource: Resource, scope: Scope): Release {
  const spec = objectAt(resource.body, "spec");
  const target = textAt(spec, "targetNamespace");
  const source = objectAt(sourceObject(resource, spec.chartRef, scope)?.body, "spec");
  const artifact = textAt(source, "url")?.split("/").at(-1) ?? textAt(source, "chart");
  return {
    resource,
    chart: textAt(resource.body, ...CHART, "chart") ?? artifact ?? textAt(spec, "chartRef", "name") ?? resource.name,
    version:
      textAt(resource.body, ...CHART, "version") ??
      textAt(source, "ref", "semver") ??
      textAt(source, "ref", "tag") ??
      textAt(source, "version"),
    releaseName: textAt(spec, "releaseName") ?? (target === undefined ? resource.name : `${target}-${resource.name}`),
    namespace: target ?? resource.namespace ?? "",
    createNamespace: valueAt(spec, "install", "createNamespace") === true,
  };
}

/** A Secret's values are never read, so that they cannot be printed. */
function valuesOf(declarer: Resource, scope: Scope, context: LoadContext): Values {
  let values = NO_VALUES;
  const targeted: ((under: Values) => Values)[] = [];
  for (const ref of listAt(declarer.body, "spec", "valuesFrom")) {
    const [kind = "", key = "values.yaml", target] = ["kind", "valuesKey", "targetPath"].map((it) => textAt(ref, it));
    const holder = scope.find(kind, textAt(ref, "name") ?? "", declarer);
    const text = kind === "ConfigMap" ? textAt(holder?.body, "data", key) : undefined;
    const at = holder && text ? fieldOf(holder, "data", key) : fieldOf(declarer, "spec", "valuesFrom");
    if (!holder && valueAt(ref, "optional") === true && scope.knowsAll(kind)) continue;
    if (target !== undefined)
      targeted.push((under) => withValue(under, target, text ? typedValue(text) : `\${${key}}`, at));
    else values = joinValues([values, text ? embeddedValues(text, at, context) : UNSEEN_VALUES]);
  }
  const inline = inlineValues(objectAt(declarer.body, "spec", "values"), fieldOf(declarer, "spec", "values"));
  return targeted.reduce((under, set) => set(under), joinValues([values, inline]));
}

export function remoteHelmRelease(declarer: Resource, scope: Scope, context: LoadContext): RemoteRelease {
  return remoteRelease(releaseOf(declarer, scope), valuesOf(declarer, scope, context));
}

export async function renderHelmRelease(
  source: SourceReference,
  directory: string,
  scope: Scope,
  context: LoadContext,
): Promise<Rendered> {
  const { declarer } = source;
  const files = textsAt(declarer.body, ...CHART, "valuesFiles").map((path, i) => {
    const at = fieldOf(declarer, ...CHART, "valuesFiles", i);
    const found = locateSource({ ...source, path, at }, context, "file");
    if (found.path !== undefined) return readValues(found.path, at, context);
    const isExcused = valueAt(declarer.body, ...CHART, "ignoreMissingValuesFiles") === true;
    return isExcused ? NO_VALUES : { ...UNSEEN_VALUES, problems: [found.problem] };
  });
  const values = joinValues([...files, valuesOf(declarer, scope, context)]);
  const release = releaseOf(declarer, scope);
  const wait = valueAt(declarer.body, "spec", "install", "disableWait") !== true;
  const skipCrds = textAt(declarer.body, "spec", "install", "crds") === "Skip";
  const rendered = await renderRelease(release, values, { directory, wait, skipCrds, at: source.at }, context);
  return withPatches(rendered, release, directory, context);
}

/** Flux's post-renderers are kustomize patches, not programs. Hooks and crds/ do not pass through them. */
async function withPatches(
  rendered: Rendered,
  { resource, namespace }: Release,
  directory: string,
  context: LoadContext,
): Promise<Rendered> {
  const at = fieldOf(resource, "spec", "postRenderers");
  const amendments = listAt(resource.body, "spec", "postRenderers").flatMap((entry, i) =>
    amendmentsAt(valueAt(entry, "kustomize"), childOf(at, i, "kustomize"), ["patches"]),
  );
  const isApart = (it: Resource): boolean =>
    !!rendered.chart?.crds.has(it) || it.body.metadata?.annotations?.[HELM_HOOK] !== undefined;
  const objects = rendered.resources.filter((it) => !isApart(it));
  if (amendments.length === 0 || objects.length === 0) return rendered;
  const layer = layerOf(amend(generatedKustomization(directory, [], at), amendments), context);
  const patched = await renderKustomization(layer, { namespace, objects }, context);
  return joinRendered([
    { ...rendered, resources: rendered.resources.filter(isApart) },
    { ...patched, bases: [] },
  ]);
}
