// The world in which one workload is judged on its own.
import type { Cluster } from "../cluster/cluster.ts";
import { replicasOf } from "../cluster/replicas.ts";
import { appliedWorkloads, workloadsOf } from "../cluster/workloads.ts";
import { getOrCreate, groupBy } from "../util/collections.ts";
import { own as ownValue } from "../util/json.ts";
import { memoize, memoizeLocally } from "../util/memoize.ts";
import { type Workload, WORKLOAD_KINDS } from "../kube/workload.ts";
import { changeOf } from "./change.ts";
import { podNameOf } from "./claims.ts";
import type { Fleet } from "./fleet.ts";
import type { Host } from "./host.ts";
import { allFits, assume, firstFit } from "./judge.ts";
import { ownPods, podsOfOwner } from "./ownership.ts";
import { coversNamespace, selectsPeer } from "./pod-terms.ts";
import { type Companion, ofRevision, type Pod, podOf } from "./pod.ts";
import { isTerminating, type Resident } from "./residents.ts";
import { World } from "./world.ts";

export interface Scene {
  readonly workload: Workload;
  /** Without the workload's own pods. */
  readonly empty: World;
  /** With those of them that stay. */
  readonly world: World;
  /** Its running pods, if the apply leaves them alone. */
  readonly staying: readonly Resident[];
  /** Counting from 0. */
  readonly pod: (replica: number) => Pod;
}

/** The snapshot's pods, without those that the apply deletes or moves. */
export const baselineOf = memoize((fleet: Fleet): World => {
  const { cluster } = fleet;
  const deleted = WORKLOAD_KINDS.flatMap((kind) => cluster.removed.all(kind)).flatMap((r) => podsOfOwner(cluster, r));
  const moved = appliedWorkloads(cluster).flatMap((workload) => {
    if (!workload.resource.live || workload.partial) return [];
    const pods = ownPods(cluster, workload);
    const shrinks = workload.controller !== "DaemonSet" && replicasOf(cluster, workload).count < countActive(pods);
    return shrinks || changeOf(workload) === "reshaped" ? pods : [];
  });
  return World.of(fleet).fork([...deleted, ...moved]);
});

const countActive = (pods: readonly Resident[]): number => pods.filter((pod) => !isTerminating(pod)).length;

/** The workload's running pods on the nodes that are left. */
export function activePods(fleet: Fleet, workload: Workload): Resident[] {
  return ownPods(fleet.cluster, workload).filter((pod) => fleet.node(pod.host) && !isTerminating(pod));
}

function stayingPods(fleet: Fleet, workload: Workload): Resident[] {
  if (changeOf(workload) !== "same" || workload.controller === "CronJob") return [];
  return activePods(fleet, workload).filter(({ host }) => keepsItsPods(fleet, host));
}

/** Not a node that is down, nor one that `--base` has remade after its pool's new declaration. */
function keepsItsPods(fleet: Fleet, name: string): boolean {
  const { node, taints = [] } = fleet.node(name) ?? {};
  const before = fleet.cluster.before?.get("Node", undefined, name);
  const isRemade = before !== undefined && (before.live ?? before) !== (node?.live ?? node);
  return !isRemade && !taints.some(({ key }) => /\/(not-ready|unreachable)$/.test(key ?? ""));
}

export function sceneOf(fleet: Fleet, workload: Workload, waiting = new Set([workload])): Scene {
  const { cluster } = fleet;
  const own = ownPods(cluster, workload);
  const staying = stayingPods(fleet, workload);
  const baseline = baselineOf(fleet);
  const empty = own.length > 0 ? baseline.fork(own) : baseline;
  const world = staying.length > 0 ? empty.keeping(staying) : empty;
  const companions = companionsOf(podOf(cluster, workload), empty, waiting);
  const labels = staying[0]?.labels;
  const revision = ownValue(labels, "pod-template-hash") ?? ownValue(labels, "controller-revision-hash");
  const isPlain = revision === undefined && companions.length === 0;
  if (isPlain) return { workload, empty, world, staying, pod: (replica) => podOf(cluster, workload, replica) };
  const complete = memoizeLocally((pod: Pod): Pod => {
    const revised = revision === undefined ? pod : ofRevision(pod, revision);
    return companions.length > 0 ? { ...revised, companions } : revised;
  });
  return { workload, empty, world, staying, pod: (replica) => complete(podOf(cluster, workload, replica)) };
}

/** The pods that must be placed for `count` to run. */
export function missingPods({ workload, staying, pod }: Scene, count: number): Pod[] {
  if (workload.controller !== "StatefulSet") {
    return Array.from({ length: Math.max(0, count - staying.length) }, (_, i) => pod(staying.length + i));
  }
  const running = new Set(staying.map(({ name }) => name));
  return Array.from({ length: count }, (_, i) => i)
    .filter((replica) => !running.has(podNameOf(workload, replica)))
    .map(pod);
}

const workloadsByNamespace = memoize((cluster: Cluster) => groupBy(workloadsOf(cluster), ({ namespace }) => namespace));

/** Nothing makes it again once its node is gone. */
function isLoneRunningPod({ resource }: Workload): boolean {
  return resource.type === "Pod" && resource.source === "snapshot" && !resource.body.metadata?.ownerReferences?.length;
}

/** The other workloads whose pods are yet to be placed and satisfy every affinity term of this one. */
function companionsOf(pod: Pod, world: World, waiting: Set<Workload>): Companion[] {
  const { cluster, fleet } = world;
  const [first] = pod.affinity;
  if (!first) return [];
  const alone = { ...pod, affinity: [] };
  return [...workloadsByNamespace(cluster)]
    .flatMap(([namespace, workloads]) => (coversNamespace(cluster, first, namespace) ? workloads : []))
    .filter((other) => other !== pod.workload && !other.idle && !isLoneRunningPod(other))
    .filter((other) => pod.affinity.every((term) => selectsPeer(cluster, term, podOf(cluster, other)) !== "no"))
    .flatMap((other) => {
      const count = other.controller === "DaemonSet" ? Infinity : replicasOf(cluster, other).count;
      const replicas = count - stayingPods(fleet, other).length;
      if (replicas <= 0) return [];
      const crowds = memoizeLocally((host: Host): boolean => {
        const together = world.fork(ownPods(cluster, other));
        const shared = together.hostOf(assume(podOf(cluster, other), host, together));
        return !shared || !firstFit(alone, together, [shared]);
      });
      return [{ workload: other, replicas, hosts: hostsOf(fleet, other, waiting), crowds }];
    });
}

const hostsByWorkload = memoize<Fleet, Map<Workload, ReadonlySet<Host>>>(() => new Map());

/** Workloads that wait for each other find that the other has nowhere to run. */
function hostsOf(fleet: Fleet, workload: Workload, waiting: Set<Workload>): ReadonlySet<Host> {
  const known = hostsByWorkload(fleet);
  if (waiting.has(workload)) return known.get(workload) ?? new Set();
  waiting.add(workload);
  const find = (): Set<Host> => {
    const { pod, empty } = sceneOf(fleet, workload, waiting);
    return new Set(allFits(pod(0), empty).map(({ host }) => host));
  };
  const hosts = getOrCreate(known, workload, find);
  // It may have found none only because this search came through a workload that it waits for.
  if (hosts.size === 0 && podOf(fleet.cluster, workload).affinity.length > 0) known.delete(workload);
  return hosts;
}
