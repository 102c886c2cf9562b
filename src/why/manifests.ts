// Moves a finding from the live object to the line of the repository that it came from.
import { differenceOf } from "../apiserver/update/difference.ts";
import type { WeighedProblem } from "../findings/evidence/index.ts";
import { keyOf } from "../kube/identity.ts";
import type { InputOptions } from "../model/options.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { RULE_IDS } from "../rules/index.ts";
import { loadEnvironments } from "../sources/environment.ts";
import { groupBy } from "../util/collections.ts";
import { valueAt } from "../util/json.ts";

export async function pointingAtManifests(
  options: InputOptions,
  snapshot: Snapshot,
): Promise<(weighed: WeighedProblem) => WeighedProblem> {
  const environments = await loadEnvironments({ ...options, snapshot: [] }, RULE_IDS, snapshot);
  const manifests = groupBy(
    environments.flatMap(({ roots }) => roots.flatMap(({ resources }) => resources)),
    keyOf,
  );
  return (weighed) => {
    const { at, details = [] } = weighed.problem;
    const candidates = (at.resource && manifests.get(keyOf(at.resource))) ?? [];
    // Of several overlays, the one that says what the cluster has.
    const same = candidates.find(
      ({ body }) => !differenceOf(valueAt(body, ...at.path), valueAt(at.resource?.body, ...at.path)),
    );
    const resource = same ?? candidates[0];
    if (!resource) return weighed;
    const drift = same ? [] : ["the manifest differs from the cluster here, so a change may be waiting to be applied"];
    return {
      ...weighed,
      problem: {
        ...weighed.problem,
        at: { ...at, resource, origin: resource.origin },
        details: [...details, ...drift],
      },
    };
  };
}
