// One workload, judged on its own.
import type { Cluster } from "../cluster/cluster.ts";
import { type Replicas, replicasOf } from "../cluster/replicas.ts";
import { hasFinished } from "../cluster/workloads.ts";
import { getOrCreate } from "../util/collections.ts";
import { memoize } from "../util/memoize.ts";
import type { Workload } from "../kube/workload.ts";
import { changeOf } from "./change.ts";
import { wantsDaemon } from "./daemons.ts";
import { fill, type Filling } from "./fill.ts";
import { fleetOf } from "./fleet.ts";
import { firstFit, type Fit } from "./judge.ts";
import { type Scene, sceneOf } from "./scene.ts";

export interface Placement {
  readonly workload: Workload;
  readonly scene: Scene;
  readonly replicas: Replicas;
  /** Where the first replica can go, as if none of the workload's pods ran. */
  readonly first: Fit | undefined;
  /** An idle workload is judged as one replica. */
  readonly filling: Filling;
  /** It is a DaemonSet that makes no pod. */
  readonly runsNowhere: boolean;
  /** The apply makes no pod of it, so a fault strikes only when one is replaced. */
  readonly isSettled: boolean;
}

const placements = memoize<Cluster, Map<Workload, Placement>>(() => new Map());

export function placementOf(cluster: Cluster, workload: Workload): Placement {
  return getOrCreate(placements(cluster), workload, () => {
    const fleet = fleetOf(cluster);
    const scene = sceneOf(fleet, workload);
    const replicas = replicasOf(cluster, workload);
    const filling = fill(scene, Math.max(1, replicas.count));
    const pod = scene.pod(0);
    const isDaemon = workload.controller === "DaemonSet";
    const wantsNone = (): boolean => [...fleet.nodes, ...fleet.offers].every((host) => wantsDaemon(host, pod) === "no");
    const isDone = workload.controller === "Job" && changeOf(workload) === "same" && hasFinished(workload.resource);
    return {
      workload,
      scene,
      replicas,
      first: isDaemon || scene.staying.length > 0 ? firstFit(pod, scene.empty) : filling.first,
      filling,
      runsNowhere: isDaemon && wantsNone(),
      isSettled: isDone || (scene.staying.length > 0 && filling.residents.length === 0 && !filling.stuck),
    };
  });
}
