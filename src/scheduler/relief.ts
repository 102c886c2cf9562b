// What would let pods be placed that do not fit as things stand.
import { memoizeLocally } from "../util/memoize.ts";
import { fill, otherOrder } from "./fill.ts";
import { blindFleetOf, type Fleet, presumedFleetOf, whyIncomplete } from "./fleet.ts";
import { type Host, isFargate } from "./host.ts";
import { eligibleFor, firstFit } from "./judge.ts";
import { ignoringSickness } from "./never.ts";
import type { Pod } from "./pod.ts";
import { preemptionHost, victimsOf } from "./preemption.ts";
import { isTerminating, type Resident } from "./residents.ts";
import { type Scene, sceneOf } from "./scene.ts";
import { World } from "./world.ts";

/** Whether what is asked of a workload can be done in a scene. */
type Trial = (scene: Scene) => boolean;

export const firstReplica: Trial = ({ pod, empty }) => firstFit(pod(0), empty) !== undefined;

export function allReplicas(count: number): Trial {
  return (scene) => {
    const filling = fill(scene, count);
    return !filling.stuck || otherOrder(scene, filling) === "exists";
  };
}

/** It will be gone with nobody's help. */
export function isPassing(resident: Resident): boolean {
  const owners = resident.resource?.body.metadata?.ownerReferences ?? [];
  return isTerminating(resident) || owners.some(({ kind }) => kind === "Job");
}

/** Without the running pods that would be preempted, or will end by themselves. */
export function withoutYielding(pods: readonly Pod[], world: World): World {
  const byPriority = new Map(pods.map((pod) => [pod.spec.priorityClassName, victimsOf(world.cluster, pod)]));
  const tests = [isPassing, ...byPriority.values()];
  const running = world.fleet.nodes.flatMap((host) => world.on(host));
  return world.fork(running.filter((resident) => tests.some((yields) => yields(resident))));
}

function succeedsWithout(scene: Scene, isGone: (resident: Resident) => boolean, trial: Trial): boolean {
  const { nodes } = eligibleFor(scene.pod(0), scene.empty);
  const gone = nodes.flatMap((host) => scene.empty.on(host)).filter(isGone);
  return gone.length > 0 && trial({ ...scene, empty: scene.empty.fork(gone), world: scene.world.fork(gone) });
}

export function onHealthyNodes(scene: Scene): Scene {
  const heal = memoizeLocally((pod: Pod) => ignoringSickness(pod, scene.empty.fleet));
  return { ...scene, pod: (replica) => heal(scene.pod(replica)) };
}

/** Why a failed trial need not leave a pod stuck, as a clause. */
export function reliefFor(scene: Scene, trial: Trial): string | undefined {
  const { cluster, fleet } = scene.empty;
  const pod = scene.pod(0);
  const preempts =
    trial === firstReplica ? preemptionHost(pod, scene.empty) : succeedsWithout(scene, victimsOf(cluster, pod), trial);
  if (preempts) return "it can preempt pods of lower priority";
  if (succeedsWithout(scene, isPassing, trial)) return "the pods in its way are terminating or belong to Jobs";
  // A DaemonSet's pod is made for one node, so no other helps it.
  if (fleet.isBlind || (scene.workload.controller === "DaemonSet" && fleet.nodes.length > 0)) return undefined;
  return moreNodes(fleet, (other) => trial(sceneOf(other, scene.workload))) ?? fargateProfile(scene);
}

/** Fargate makes a node for each pod that a profile selects, and the profiles are not in the cluster. */
function fargateProfile({ workload, empty }: Scene): string | undefined {
  const { fleet, cluster } = empty;
  if (fleet.pools.some((pool) => pool.admits !== undefined)) return undefined;
  const nodes = fleet.nodes.filter(isFargate);
  const running = World.of(fleet);
  const serves = (host: Host): boolean =>
    !cluster.covers("Pod") || running.on(host).some(({ namespace }) => namespace === workload.namespace);
  return nodes.some(serves) ? "the cluster has Fargate nodes, and a profile may select it" : undefined;
}

/** Why nodes that are not in view may do, if `succeedsOn` a fleet that has them. */
export function moreNodes(fleet: Fleet, succeedsOn: (fleet: Fleet) => boolean): string | undefined {
  const gap = whyIncomplete(fleet);
  if (gap !== undefined && succeedsOn(blindFleetOf(fleet.cluster))) return gap;
  const presumed = presumedFleetOf(fleet.cluster);
  if (!presumed || !succeedsOn(presumed)) return undefined;
  return "a managed node group could add a node that would do; declare its pool to be sure";
}
