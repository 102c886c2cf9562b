// The ConfigMaps and Secrets from which Flux takes a release's values or a Kustomization's variables.
import type { Cluster } from "../../cluster/cluster.ts";
import { resolutionOf } from "../../cluster/providers/resolution.ts";
import { identityOf, nameOf } from "../../kube/identity.ts";
import { listAt, textAt, valueAt } from "../../util/json.ts";
import { fieldOf } from "../../kube/resource.ts";
import { FLUX_KUSTOMIZATION, HELM_RELEASE } from "../../model/applications.ts";
import type { Problem } from "../../model/problem.ts";
import { describeAbsence, isAbsent } from "./absence.ts";
import { nearMiss } from "./near-miss.ts";

const INPUTS = [
  { type: HELM_RELEASE, path: ["spec", "valuesFrom"], what: "values" },
  { type: FLUX_KUSTOMIZATION, path: ["spec", "postBuild", "substituteFrom"], what: "variables" },
];

/** They are often made by hand when a cluster is set up, so one that is merely not in the input is not reported. */
export function* missingFluxInputs(cluster: Cluster, kind: string): Iterable<Problem> {
  for (const { type, path, what } of INPUTS) {
    for (const owner of cluster.manifests.all(type)) {
      for (const [i, entry] of listAt(owner.body, ...path).entries()) {
        const name = textAt(entry, "name");
        if (!name || textAt(entry, "kind") !== kind || valueAt(entry, "optional") === true) continue;
        const target = identityOf(kind, owner.namespace, name);
        const resolution = resolutionOf(cluster, target);
        if (!isAbsent(resolution)) continue;
        const miss = nearMiss(cluster, target);
        // A chart cannot make its own values.
        const hasNoMaker = resolution.status === "missing" || resolution.doubt.by === owner;
        const isSure =
          miss?.cause === "hashed-name" || !!cluster.removed.find(target) || (cluster.covers(kind) && hasNoMaker);
        if (!isSure && !miss) continue;
        const { clause, details, ...absence } = describeAbsence(
          cluster,
          target,
          isSure ? { status: "missing" } : resolution,
        );
        yield {
          ...absence,
          at: fieldOf(owner, ...path, i, "name"),
          message: `${nameOf(owner)} takes ${what} from ${kind} ${name}, ${clause}`,
          details: [...details, `Flux applies nothing of the ${owner.kind} without it`],
          caveats: isSure ? [] : [{ kind: "uncertain" }],
        };
      }
    }
  }
}
