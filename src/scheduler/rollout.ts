// A rolling update, step by step as its controller takes it.
import type { RollingUpdate } from "../cluster/replicas.ts";
import { groupBy } from "../util/collections.ts";
import { builtInWorkload } from "../kube/workload.ts";
import { attachesToOneNode } from "./attachment.ts";
import type { Claim } from "./claims.ts";
import { fill, placeInTurn } from "./fill.ts";
import type { Host } from "./host.ts";
import { assume, candidatesFor, eligibleFor, firstFit, fitter } from "./judge.ts";
import { ofRevision, type Pod, podOf } from "./pod.ts";
import { BY_CLAIM, type Resident } from "./residents.ts";
import { activePods, type Scene } from "./scene.ts";
import type { World } from "./world.ts";

export interface Rollout {
  /** With the old pods on it. */
  readonly world: World;
  readonly old: readonly Resident[];
  readonly pod: Pod;
  /** How many new pods to follow it for. */
  readonly steps?: number;
}

export interface Deadlock {
  readonly world: World;
  /** Set if the new pod can go only to these. */
  readonly hosts?: readonly Host[] | undefined;
  /** The ReadWriteOnce claim that ties it to them. */
  readonly claim?: Claim | undefined;
  /** No choice of nodes or of old pods leads past it. */
  readonly isCertain: boolean;
}

/** The one that this apply starts, from the pods that run now. */
export function startedRollout(scene: Scene): Rollout | undefined {
  const { workload, empty } = scene;
  const running = activePods(empty.fleet, workload);
  const pod = scene.pod(0);
  if (running.length > 0) return { world: empty.keeping(running), old: running, pod };
  // A snapshot without pods still tells what they are like.
  const live = workload.resource.live && builtInWorkload(workload.resource.live);
  if (!live || live.idle || empty.cluster.covers("Pod")) return undefined;
  const oldPod = ofRevision(podOf(empty.cluster, live), "old");
  const { world, residents, stuck } =
    workload.controller === "DaemonSet"
      ? fill({ ...scene, pod: () => oldPod }, 1)
      : placeInTurn(new Array<Pod>(Math.min(live.replicas, 1000)).fill(oldPod), empty);
  return stuck ? undefined : { world, old: residents, pod };
}

/** The one after this apply, which changes no more than the image. */
export function nextRollout(scene: Scene, count: number, filling = fill(scene, count)): Rollout | undefined {
  if (filling.stuck || filling.isSample) return undefined;
  const pod = ofRevision(scene.pod(0), "next");
  // Its later steps only repeat the first.
  return { world: filling.world, old: [...scene.staying, ...filling.residents], pod, steps: 1 };
}

export function deadlockOf(rollout: Rollout, count: number, { unavailable }: RollingUpdate): Deadlock | undefined {
  if (rollout.pod.workload.controller === "DaemonSet") return surgeDeadlock(rollout);
  // Which old pod goes first is the controller's choice, so each node gets its turn.
  const byHost = [...groupBy(rollout.old, ({ host }) => host).values()];
  const hasChoice = rollout.old.length > count - unavailable && count > unavailable && byHost.length > 1;
  const turns = hasChoice ? Math.min(byHost.length, MOST_TURNS) : 1;
  const deadlocks: (Deadlock & { progress: number })[] = [];
  for (let turn = 0; turn < turns; turn++) {
    const old = [...byHost.slice(turn), ...byHost.slice(0, turn)].flat();
    const deadlock = roll({ ...rollout, old }, count, unavailable);
    if (!deadlock) return undefined;
    deadlocks.push(deadlock);
  }
  const isExhaustive = !hasChoice || (turns === byHost.length && rollout.old.length - (count - unavailable) === 1);
  const isAtOnce = deadlocks.every(({ progress }) => progress <= Math.max(0, count - rollout.old.length));
  return deadlocks[0] && { ...deadlocks[0], isCertain: isExhaustive && isAtOnce };
}

const MOST_TURNS = 20;
/** A rollout that gets this far has a free place to hand on. */
const MOST_STEPS = 200;

/** An old pod goes whenever enough others are available; until then, a new one must start. */
function roll(
  { world: start, old, pod, steps = MOST_STEPS }: Rollout,
  count: number,
  unavailable: number,
): (Deadlock & { progress: number }) | undefined {
  const world = start.fork();
  const claim = pod.claims.find((candidate) => attachesToOneNode(world.cluster, candidate));
  const remaining = old.toReversed();
  for (let progress = 0; progress < Math.min(count, steps); progress++) {
    while (remaining.length > 0 && remaining.length + progress > count - unavailable) {
      world.evict(remaining.pop() as Resident);
    }
    if (remaining.length === 0) return undefined;
    const holders = claim && world.find(BY_CLAIM, claim.key).flatMap((holder) => world.hostOf(holder) ?? []);
    const anywhere = candidatesFor(pod, world, progress);
    const fit = firstFit(
      pod,
      world,
      holders?.length ? [...anywhere].filter((host) => holders.includes(host)) : anywhere,
    );
    if (!fit) {
      const isTied = !!holders?.length && firstFit(pod, world) !== undefined;
      return { world, progress, isCertain: false, ...(isTied && { claim, hosts: [...new Set(holders)] }) };
    }
    assume(pod, fit.host, world);
  }
  return undefined;
}

/** A DaemonSet that surges starts each new pod beside the old one. */
function surgeDeadlock({ world: start, old, pod }: Rollout): Deadlock | undefined {
  const world = start.fork();
  const [offer] = old.length > 0 ? [] : eligibleFor(pod, world).offers;
  const residents = offer ? [assume(pod, offer, world)] : old;
  const fits = fitter(pod, world);
  const eligible = new Set(candidatesFor(pod, world));
  const hosts = residents
    .flatMap((resident) => world.hostOf(resident) ?? [])
    .filter((h) => eligible.has(h) && !fits(h));
  return hosts.length > 0 ? { world, hosts, isCertain: true } : undefined;
}
