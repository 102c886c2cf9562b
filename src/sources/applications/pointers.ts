// Where the applications in the files point, as they are written. It tells what to leave for them to render.
import { memoizeLocally } from "../../util/memoize.ts";
import type { Resource } from "../../kube/resource.ts";
import { APPLICATION, APPLICATION_SET, FLUX_KUSTOMIZATION, isDeclarer } from "../../model/applications.ts";
import { isDirectorySource, sourcesOf } from "../argocd/application.ts";
import { generateApplications } from "../argocd/application-set.ts";
import type { LoadContext } from "../context.ts";
import { isWithin } from "../../workspace/files.ts";
import { sourceOfKustomization } from "../flux/kustomization.ts";
import { sourceOfRelease } from "../flux/release.ts";
import { layerAt, usedBy } from "../kustomize/layers.ts";
import { readManifests } from "../manifests/read.ts";
import { hasManifestExtension } from "../../workspace/walk.ts";
import { mayDeclare } from "../discovery/names.ts";
import { Scope } from "./scope.ts";
import { locateSource, type SourceReference } from "./locate.ts";
import type { Survey } from "../discovery/inventory.ts";

export interface Pointer {
  readonly declarer: Resource;
  readonly file: string;
  readonly sequence: number;
  /** Directories. */
  readonly targets: readonly string[];
}

/** `known` is everything in the files that were looked at, such as the sources that the applications name. */
export function pointersIn(
  surveys: readonly Survey[],
  context: LoadContext,
): { pointers: Pointer[]; known: Resource[] } {
  const { workspace } = context;
  const found = surveys.flatMap(({ files, sequence }) =>
    files.filter(hasManifestExtension).flatMap((path) => {
      const source = workspace.tryRead(path);
      if (!source || !mayLeadToPath(source.text)) return [];
      const { resources } = readManifests(source, { namespace: context.settings.namespace });
      return resources.map((declarer) => ({ declarer, file: workspace.canonical(path), sequence }));
    }),
  );
  const known = found.map(({ declarer }) => declarer);
  const scope = new Scope(context.snapshot);
  scope.add(known);

  function referencesOf(declarer: Resource): SourceReference[] {
    if (declarer.type === APPLICATION_SET)
      return generateApplications(declarer, undefined, context).applications.flatMap(referencesOf);
    if (declarer.type === APPLICATION)
      return sourcesOf(declarer)
        .filter(isDirectorySource)
        .map((it) => it.reference);
    const reference =
      declarer.type === FLUX_KUSTOMIZATION ? sourceOfKustomization(declarer, scope) : sourceOfRelease(declarer, scope);
    return reference ? [reference] : [];
  }

  const pointers = found
    .filter(({ declarer }) => isDeclarer(declarer))
    .map((it) => ({
      ...it,
      targets: referencesOf(it.declarer).flatMap((ref) => locateSource(ref, context).path ?? []),
    }));
  return { pointers, known: known.filter(({ apiVersion }) => apiVersion.startsWith("source.")) };
}

/** Most HelmReleases are of remote charts, and parsing them twice would be the larger part of the work. */
function mayLeadToPath(text: string): boolean {
  return mayDeclare(text) && /Application|Kustomization|GitRepository|Bucket|ArtifactGenerator/.test(text);
}

/** Those that apply themselves, directly or through others, as a bootstrapped cluster's do. Outermost first. */
export function bootstrapsAmong(pointers: readonly Pointer[], context: LoadContext): Pointer[] {
  const appliedBy = memoizeLocally(({ targets }: Pointer): Pointer[] =>
    targets.flatMap((target) => {
      const layer = layerAt(target, context);
      const files = new Set(layer && usedBy(layer));
      return pointers.filter(({ file }) => (layer ? files.has(file) : isWithin(target, file)));
    }),
  );
  const reachedFrom = (start: Pointer): Set<Pointer> => {
    const reached = new Set(appliedBy(start));
    for (const pointer of reached) for (const next of appliedBy(pointer)) reached.add(next);
    return reached;
  };
  const cyclic = pointers
    .map((pointer) => ({ pointer, reached: reachedFrom(pointer) }))
    .filter(({ pointer, reached }) => reached.has(pointer));
  return cyclic.sort((a, b) => b.reached.size - a.reached.size).map(({ pointer }) => pointer);
}
