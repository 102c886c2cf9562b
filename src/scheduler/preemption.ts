import type { Cluster } from "../cluster/cluster.ts";
import type { PodSpec, PriorityClass } from "../kube/api.ts";
import { memoize } from "../util/memoize.ts";
import type { Host } from "./host.ts";
import { eligibleFor, firstFit } from "./judge.ts";
import type { Pod } from "./pod.ts";
import type { Resident } from "./residents.ts";
import type { World } from "./world.ts";

const SYSTEM_CLASSES = new Map([
  ["system-cluster-critical", 2_000_000_000],
  ["system-node-critical", 2_000_001_000],
]);
const HIGHEST_USER_PRIORITY = 1_000_000_000;

const defaultClass = memoize(
  (cluster: Cluster): PriorityClass | undefined =>
    cluster.all("PriorityClass").find(({ body }) => body.globalDefault)?.body,
);

function classOf(cluster: Cluster, { priorityClassName: name }: PodSpec): PriorityClass | undefined {
  if (!name) return defaultClass(cluster);
  // A class that is not in view may have any value.
  return (
    cluster.get("PriorityClass", undefined, name)?.body ?? { value: SYSTEM_CLASSES.get(name) ?? HIGHEST_USER_PRIORITY }
  );
}

function priorityOf(cluster: Cluster, spec: PodSpec): number {
  return spec.priority ?? classOf(cluster, spec)?.value ?? 0;
}

/** A test for the running pods that the scheduler would evict to make room for this one. */
export function victimsOf(cluster: Cluster, { spec, nodeName }: Pod): (resident: Resident) => boolean {
  const policy = spec.preemptionPolicy ?? classOf(cluster, spec)?.preemptionPolicy;
  const priority = policy === "Never" || nodeName !== undefined ? -Infinity : priorityOf(cluster, spec);
  // A running pod with neither field is older than any default class.
  const priorityOfRunning = (other: PodSpec): number =>
    other.priority ?? (other.priorityClassName ? priorityOf(cluster, other) : 0);
  return (resident) => resident.resource !== undefined && priorityOfRunning(resident.spec) < priority;
}

/** A node on which the pod fits once that node's pods of lower priority are gone. */
export function preemptionHost(pod: Pod, world: World): Host | undefined {
  const isVictim = victimsOf(world.cluster, pod);
  return eligibleFor(pod, world).nodes.find((host) => {
    const victims = world.on(host).filter(isVictim);
    return victims.length > 0 && firstFit(pod, world.fork(victims), [host]);
  });
}
