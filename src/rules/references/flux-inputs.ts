// The ConfigMaps and Secrets from which Flux takes a release's values or a Kustomization's variables.
import type { Cluster } from "../../cluster/cluster.ts";
import { resolveReference } from "../../cluster/providers/reference.ts";
import { appliedLinks } from "../../cluster/references/index.ts";
import { nameOf } from "../../kube/identity.ts";
import type { Problem } from "../../model/problem.ts";
import { describeAbsence, isAbsent } from "./absence.ts";
import { nearMiss } from "./near-miss.ts";

/** They are often made by hand when a cluster is set up, so one that is merely not in the input is not reported. */
export function* missingFluxInputs(cluster: Cluster, kind: string): Iterable<Problem> {
  for (const { from: owner, at, target, edge } of appliedLinks(cluster)) {
    if (edge.blocks !== "install" || target.type !== kind || cluster.manifests.find(owner) !== owner) continue;
    const resolution = resolveReference(cluster, { from: owner, at, target });
    if (!isAbsent(resolution)) continue;
    const miss = nearMiss(cluster, target);
    // A chart cannot make its own values.
    const hasNoMaker = resolution.status === "missing" || resolution.doubt.by === owner;
    const resolvedBefore = resolution.status === "missing" && !!resolution.formerTarget;
    const isSure =
      resolvedBefore ||
      miss?.cause === "hashed-name" ||
      !!cluster.removed.find(target) ||
      (cluster.covers(kind) && hasNoMaker);
    if (!isSure && !miss) continue;
    const { clause, details, ...absence } = describeAbsence(
      cluster,
      target,
      isSure && !resolvedBefore ? { status: "missing" } : resolution,
    );
    yield {
      ...absence,
      at,
      message: `${nameOf(owner)} ${edge.verb} ${kind} ${target.name}, ${clause}`,
      details: [...details, `Flux applies nothing of the ${owner.kind} without it`],
      caveats: isSure ? [] : [{ kind: "uncertain" }],
    };
  }
}
