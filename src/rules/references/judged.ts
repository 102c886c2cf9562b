// Which references are judged, and how hard.
import type { Cluster } from "../../cluster/cluster.ts";
import { isNamedAfter } from "../../cluster/providers/doubts.ts";
import { type Supply, supplyOf } from "../../cluster/providers/supply.ts";
import { type Reference, referencesOf } from "../../cluster/references.ts";
import { releasesOf, workloadsOf } from "../../cluster/workloads.ts";
import { memoize } from "../../util/memoize.ts";
import type { Workload } from "../../kube/workload.ts";
import { nearMiss } from "./near-miss.ts";

export interface Judged {
  readonly workload: Workload;
  readonly reference: Reference;
  readonly supply: Supply;
  /** Why a fault here stops no pod now. */
  readonly excuse: string | undefined;
}

/** The required references of every workload, each with what provides it. */
export const judgedReferences = memoize((cluster: Cluster): Judged[] => {
  const judged: Judged[] = [];
  for (const workload of workloadsOf(cluster)) {
    for (const reference of referencesOf(workload)) {
      if (reference.optional || !isOurConcern(cluster, workload, reference)) continue;
      const supply = supplyOf(cluster, reference.target);
      const excuse = excuseOf(workload, reference);
      judged.push({
        workload,
        reference,
        excuse,
        supply: workload.inferred ? forInferred(cluster, workload, reference, supply) : supply,
      });
    }
  }
  return judged;
});

/**
 * A guess about the pod on top of a likely provider is not worth a warning, so it goes to the summary. A chart that
 * merely shares the namespace is no likely provider, least of all the one whose values name the object.
 */
function forInferred(cluster: Cluster, { resource }: Workload, { target, use, at }: Reference, supply: Supply): Supply {
  if (supply.status !== "doubtful") return supply;
  const wasProvided = cluster.before && supplyOf(cluster.before, target).status === "provided";
  if (wasProvided || nearMiss(cluster, target)?.cause) return { status: "missing" };
  const { by, release, reason } = supply.doubt;
  const undecided = { status: "undecided", why: reason } as const;
  if (!release) return by ? undecided : supply;
  const own = releasesOf(cluster).find((it) => it.resource === resource);
  if (!own) return supply;
  if (release !== own) return isNamedAfter(target.name, release.releaseName) ? undecided : { status: "missing" };
  const fold = (text: string): string => text.replaceAll("-", "");
  const isOwnConfig =
    target.type === "ConfigMap" &&
    use === "volume" &&
    !/existing/i.test(at.path.join()) &&
    fold(target.name).startsWith(fold(own.releaseName));
  return isOwnConfig ? undecided : { status: "missing" };
}

/** A workload that only the snapshot has is judged for what the change takes from it, and for nothing else. */
function isOurConcern(cluster: Cluster, { resource }: Workload, { target }: Reference): boolean {
  if (resource.source === "manifest") return true;
  const supply = cluster.before && supplyOf(cluster.before, target);
  if (supply?.status !== "provided") return false;
  return supply.object?.source === "manifest" || supply.products.some(({ by }) => by.source === "manifest");
}

export function excuseOf({ idle, inferred }: Workload, reference?: Reference): string | undefined {
  if (inferred !== undefined) return inferred;
  if (reference?.volume?.mounts.length === 0 && reference.use !== "claim") {
    return `no container mounts the volume "${reference.volume.name}", so the pod starts without it`;
  }
  return idle ? "it is suspended, paused or has no replicas, so this strikes when it next runs" : undefined;
}

/** Of several uses of one thing, the first that stops the pod. */
export function gravest<T extends Pick<Judged, "excuse">>(uses: readonly [T, ...T[]]): T {
  return uses.find(({ excuse }) => excuse === undefined) ?? uses[0];
}
