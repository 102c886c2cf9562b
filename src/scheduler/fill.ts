// Placing all the replicas of one workload.
import { groupBy, unique } from "../util/collections.ts";
import { textAt } from "../util/json.ts";
import { HOSTNAME } from "../pools/labels.ts";
import { wantsDaemon } from "./daemons.ts";
import type { Host } from "./host.ts";
import { assume, candidatesFor, eligibleFor, firstFit, firstOf, type Fit, fitter, type Fitter } from "./judge.ts";
import { hasRelations, isIndependent } from "./judge.ts";
import { selectsPeer } from "./pod-terms.ts";
import type { Pod } from "./pod.ts";
import type { Resident } from "./residents.ts";
import { missingPods, type Scene } from "./scene.ts";
import { type Existence, searchPlacement } from "./search.ts";
import { isNodeLocal } from "./supply.ts";
import type { World } from "./world.ts";

export interface Filling {
  readonly wanted: number;
  readonly placed: number;
  /** With the pods that were placed. */
  readonly world: World;
  readonly residents: readonly Resident[];
  /** Where the first went. Not set for a DaemonSet. */
  readonly first?: Fit | undefined;
  /** The first pod that found no place. */
  readonly stuck?: Pod | undefined;
  /** Of a DaemonSet: the nodes, and an offer of each pool, that get a pod which does not fit. */
  readonly unfit?: readonly Host[];
  /** The first pod's fit that is not sure. */
  readonly doubt?: Fit | undefined;
  /** There were too many replicas to place them all, and those that were tried fit. */
  readonly isSample?: boolean;
}

export function fill(scene: Scene, wanted: number): Filling {
  if (scene.workload.controller === "DaemonSet") return fillNodes(scene);
  const most = scene.world.fleet.isBlind ? 20 : hasRelations(scene.pod(0)) ? 1000 : 10_000;
  const pods = missingPods(scene, Math.min(wanted, most));
  const isParallel = textAt(scene.workload.resource.body, "spec", "podManagementPolicy") === "Parallel";
  const result = placeInTurn(pods, scene.world, isParallel);
  if (!result.stuck) return { ...result, wanted, placed: wanted, isSample: wanted > most };
  return { ...result, wanted, placed: Math.min(wanted, most) - pods.length + result.residents.length };
}

type Placed = Pick<Filling, "world" | "residents" | "first" | "stuck" | "doubt">;

/** Each pod starts looking one node further on, so that they spread as under the scheduler. */
export function placeInTurn(pods: readonly Pod[], start: World, carriesOn = false): Placed {
  const world = start.fork();
  const residents: Resident[] = [];
  let stuck: Pod | undefined;
  let doubt: Fit | undefined;
  let first: Fit | undefined;
  let fits: Fitter | undefined;
  for (const [i, pod] of pods.entries()) {
    if (!fits || pod !== pods[i - 1] || !isIndependent(pod)) fits = fitter(pod, world);
    const fit = firstOf(candidatesFor(pod, world, i), fits);
    if (i === 0) first = fit;
    if (fit) residents.push(assume(pod, fit.host, world));
    else stuck ??= pod;
    if (fit?.doubt) doubt ??= fit;
    if (!fit && (!carriesOn || pod === pods[i + 1])) break;
  }
  return { world, residents, first, stuck, doubt };
}

function fillNodes({ pod: podAt, staying, world: start }: Scene): Filling {
  const pod = podAt(0);
  const world = start.fork();
  const { nodes, offers } = world.fleet;
  const served = new Set(staying.map(({ host }) => host));
  const targets = nodes.filter((host) => served.has(host.name) || wantsDaemon(host, pod) === "yes");
  const residents: Resident[] = [];
  const unfit: Host[] = [];
  let doubt: Fit | undefined;

  let fits = fitter(pod, world);
  const eligible = new Set(eligibleFor(pod, world).nodes);
  for (const host of targets.filter(({ name }) => !served.has(name))) {
    const fit = eligible.has(host) ? fits(host) : undefined;
    if (fit) residents.push(assume(pod, host, world));
    else unfit.push(host);
    if (fit?.doubt) doubt ??= fit;
    if (!isIndependent(pod)) fits = fitter(pod, world);
  }

  // A pool whose nodes are in view has been judged by them.
  const byPool = groupBy(
    offers.filter((offer) => wantsDaemon(offer, pod) === "yes"),
    ({ pool }) => pool,
  );
  const unseen = [...byPool].filter(([pool]) => pool && world.fleet.nodesOf(pool).length === 0);
  for (const [, kinds] of unseen) {
    const allowed = kinds.filter((offer) => eligibleFor(pod, world).offers.includes(offer));
    const fit = firstFit(pod, world, allowed);
    if (!fit) unfit.push(kinds[0]);
    if (fit?.doubt) doubt ??= fit;
  }
  const wanted = targets.length + unseen.length;
  return { wanted, placed: wanted - unfit.length, world, residents, unfit, doubt, stuck: unfit[0] && pod };
}

/** Whether the replicas that `fill` could not place would fit had the earlier ones gone elsewhere. */
export function otherOrder(scene: Scene, { wanted, stuck, unfit }: Filling): Existence {
  if (!stuck || unfit || !firstFit({ ...stuck, spreads: [] }, scene.world)) return "impossible";
  const pods = missingPods(scene, Math.min(wanted, 10_000));
  if (isOrderFree(pods, scene.world)) return "impossible";
  // What fails with some of its constraints fails with all of them.
  const fails = (relax: (pod: Pod) => Pod): boolean => {
    const copies = new Map(unique(pods).map((pod) => [pod, relax(pod)]));
    const relaxed = pods.map((pod) => copies.get(pod) ?? pod);
    return isOrderFree(relaxed, scene.world) && placeInTurn(relaxed, scene.world).stuck !== undefined;
  };
  return relaxations(stuck).some(fails) ? "impossible" : searchPlacement(pods, scene.world);
}

function relaxations({ spreads, antiAffinity }: Pod): ((pod: Pod) => Pod)[] {
  const local = antiAffinity.filter(({ topologyKey }) => topologyKey === HOSTNAME);
  const bare = (pod: Pod): Pod => ({ ...pod, affinity: [], spreads: [], antiAffinity: local });
  const withoutClaims = (pod: Pod): Pod => ({ ...bare(pod), claims: [] });
  return [
    bare,
    withoutClaims,
    ...(spreads.length === 1 ? [(pod: Pod) => ({ ...bare(pod), spreads })] : []),
    ...antiAffinity.map((term) => (pod: Pod) => ({ ...withoutClaims(pod), antiAffinity: [...local, term] })),
  ];
}

/** With at most one rule that ties replicas together across nodes, every order places as many. */
function isOrderFree(pods: readonly Pod[], world: World): boolean {
  const [pod] = pods;
  if (!pod) return true;
  const isOwn = (term: Pod["antiAffinity"][number]): boolean => selectsPeer(world.cluster, term, pod) === "yes";
  const keys = pod.antiAffinity.filter(isOwn).map(({ topologyKey }) => topologyKey);
  const ties = unique(keys.filter((key) => key !== HOSTNAME)).length + pod.spreads.filter(isOwn).length;
  const choosesVolume = pods.some(({ claims }) =>
    claims.some(({ isShared, supply }) => {
      if (supply.state === "bound") return !isShared;
      if (supply.state !== "open") return false;
      const isLocal = supply.provisioner !== undefined && isNodeLocal(supply.provisioner);
      return isShared ? supply.volumes.length > 0 || isLocal : supply.volumes.length > 0 && ties > 0;
    }),
  );
  const isBounded = ({ pool }: Host): boolean => pool?.maxNodes !== Infinity && (pool?.zones.length ?? 0) > 1;
  const choosesNodes = ties > 0 && eligibleFor(pod, world).offers.some(isBounded);
  const gathers = pod.affinity.some(isOwn) || pod.companions !== undefined;
  return ties <= 1 && !choosesVolume && !choosesNodes && !(pod.affinity.length > 0 && gathers);
}
