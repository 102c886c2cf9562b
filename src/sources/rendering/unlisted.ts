// Manifests that lie beside what is applied and are left out of it: the usual reason why an object is missing.
import type { UnlistedResource } from "../../model/root.ts";
import type { LoadContext } from "../context.ts";
import { readManifests } from "../manifests/read.ts";
import { hasManifestExtension } from "../../workspace/walk.ts";

/** The files are read now, so that no rule reaches the disk, and are parsed only if an object turns out to be missing. */
export function unlistedResourcesIn(
  paths: readonly string[],
  explain: (path: string) => Omit<UnlistedResource, "resource">,
  { workspace, settings: { namespace } }: LoadContext,
): () => UnlistedResource[] {
  const files = paths.filter(hasManifestExtension).map((path) => ({ path, source: workspace.tryRead(path) }));
  return () =>
    files.flatMap(({ path, source }) => {
      const resources = source ? readManifests(source, { namespace }).resources : [];
      return resources.map((resource) => ({ resource, ...explain(path) }));
    });
}
