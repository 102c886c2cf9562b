// Manifests that lie beside what is applied and are left out of it: the usual reason why an object is missing.
import type { UnlistedResource } from "../../model/root.ts";
import type { LoadContext } from "../context.ts";
import { readManifests } from "../manifests/read.ts";
import { hasManifestExtension } from "../../workspace/walk.ts";

export function unlistedResourcesIn(
  paths: readonly string[],
  explain: (path: string) => Omit<UnlistedResource, "resource">,
  context: LoadContext,
): UnlistedResource[] {
  return paths.filter(hasManifestExtension).flatMap((path) => {
    const source = context.workspace.tryRead(path);
    const resources = source ? readManifests(source, { namespace: context.settings.namespace }).resources : [];
    return resources.map((resource) => ({ resource, ...explain(path) }));
  });
}
