// Which references are judged, and how hard.
import type { Cluster } from "../../cluster/cluster.ts";
import { type Supply, supplyOf } from "../../cluster/providers/supply.ts";
import { type Reference, referencesOf } from "../../cluster/references.ts";
import { workloadsOf } from "../../cluster/workloads.ts";
import { memoize } from "../../kube/collections.ts";
import type { Workload } from "../../kube/workload.ts";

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
    for (const reference of referencesOf(cluster, workload)) {
      if (reference.optional || !isOurConcern(cluster, workload, reference)) continue;
      judged.push({
        workload,
        reference,
        supply: supplyOf(cluster, reference.target),
        excuse: excuseOf(workload, reference),
      });
    }
  }
  return judged;
});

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
  return idle ? "it has no replicas or is suspended, so this strikes when it next runs" : undefined;
}

/** Of several uses of one thing, the first that stops the pod. */
export function gravest<T extends Pick<Judged, "excuse">>(uses: readonly [T, ...T[]]): T {
  return uses.find(({ excuse }) => excuse === undefined) ?? uses[0];
}
