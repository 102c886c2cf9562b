// Follows Flux Kustomizations and HelmReleases.
import type { Resource } from "../../kube/resource.ts";
import { FLUX_KUSTOMIZATION } from "../../model/applications.ts";
import { textAt } from "../../util/json.ts";
import { memoize } from "../../util/memoize.ts";
import type { ApplicationRequest, Controller, FinishRender, RenderedApplication } from "../applications/controller.ts";
import { locateSource } from "../applications/locate.ts";
import type { LoadContext } from "../context.ts";
import { isChart } from "../helm/chart.ts";
import { unseen } from "../rendering/rendered.ts";
import { buildFluxKustomization, readFluxBuild, sourceOfKustomization, variableSourcesOf } from "./kustomization.ts";
import { remoteHelmRelease, renderHelmRelease, sourceOfRelease } from "./release.ts";

const isKustomization = ({ type }: Resource): boolean => type === FLUX_KUSTOMIZATION;

export const fluxController: Controller = {
  references(application, scope) {
    const reference = (isKustomization(application) ? sourceOfKustomization : sourceOfRelease)(application, scope);
    return reference ? [reference] : [];
  },
  render: (request, { context }) =>
    (isKustomization(request.application) ? renderKustomization : renderRelease)(request, context),
  ownsTargets: isKustomization,
  // Most HelmReleases are of remote charts, and parsing them twice would be the larger part of the work.
  mayNamePath: (text) => /Application|Kustomization|GitRepository|Bucket|ArtifactGenerator/.test(text),
  looksUp: ({ apiVersion }) => apiVersion.startsWith("source."),
};

/** A remote cluster is known by the Secret that holds its kubeconfig. */
function destinationOf({ body }: Resource): string | undefined {
  return textAt(body, "spec", "kubeConfig", "secretRef", "name");
}

async function renderRelease(
  { application, parentRepository, scope, addToParent }: ApplicationRequest,
  context: LoadContext,
): Promise<FinishRender | undefined> {
  const written = sourceOfRelease(application, scope);
  const reference = written && { ...written, parentRepository };
  const source = reference && locateSource(reference, context);
  if (reference && source?.path !== undefined && isChart(source.path, context)) {
    const rendered = await renderHelmRelease(reference, source.path, scope, context);
    const place = { targets: [source.path], repository: reference.repository, destination: destinationOf(application) };
    return () => ({ ...rendered, ...place, applier: "helm" });
  }
  addToParent({ releases: [remoteHelmRelease(application, scope, context)] });
  if (source?.problem?.rule === "parse-error") addToParent({ problems: [source.problem] });
  return undefined;
}

const variableSourcesAmong = memoize((siblings: readonly Resource[]) => [
  ...new Set(siblings.flatMap(variableSourcesOf)),
]);

async function renderKustomization(
  { application, siblings, parentRepository, scope }: ApplicationRequest,
  context: LoadContext,
): Promise<FinishRender> {
  const reference = { ...sourceOfKustomization(application, scope), parentRepository };
  const source = locateSource(reference, context);
  const applied = { applier: "flux", destination: destinationOf(application) } as const;
  if (source.problem)
    return () => ({ ...unseen(textAt(application.body, "spec", "targetNamespace"), source.problem), ...applied });

  const build = await buildFluxKustomization(application, source, scope, context);
  const definesVariables = variableSourcesAmong(siblings).some((name) => build.text.includes(`\n  name: ${name}\n`));
  if (definesVariables)
    scope.add(build.read(build.text).resources.filter(({ type }) => type === "ConfigMap" || type === "Secret"));
  const place = { ...applied, targets: [source.path], repository: reference.repository };
  const read = (): RenderedApplication => ({ ...readFluxBuild(application, build, scope), ...place });
  if (variableSourcesOf(application).length > 0) return read;
  // It needs nothing from its siblings, so it is read while they are still being built.
  const rendered = read();
  return () => rendered;
}
