// DaemonSets that fit one by one and not together. Their pods have no choice of node.
import { getOrCreate, unique } from "../util/collections.ts";
import { surelyRunsOn } from "./daemons.ts";
import type { Host } from "./host.ts";
import { assume, firstFit, fitter, verdictsOn } from "./judge.ts";
import type { Placement } from "./placement.ts";
import type { Pod } from "./pod.ts";
import { withoutYielding } from "./relief.ts";
import type { Contention } from "./together.ts";
import type { World } from "./world.ts";

/** DaemonSets that want one port, or more room than there is, on each node that a pool adds. */
export function clashesOnNewNodes(baseline: World, placements: readonly Placement[]): Contention[] {
  const daemons = placements
    .filter(({ workload }) => workload.controller === "DaemonSet")
    .map(({ scene }) => scene.pod(0));
  const clashes = new Map<Pod, Contention>();
  for (const offer of daemons.length > 1 ? baseline.fleet.offers : []) {
    const [first, ...others] = daemons.filter((pod) => surelyRunsOn(offer, pod) && firstFit(pod, baseline, [offer]));
    // A pool that has a choice of machines picks one that is large enough.
    const faults = offer.pool?.machines.length === 1 ? ["port", "resources"] : ["port"];
    const world = baseline.fork();
    const host = first && world.hostOf(assume(first, offer, world));
    if (!host) continue;
    for (const pod of others) {
      const [verdict] = verdictsOn(pod, world, [host]);
      const clashesHere = verdict?.rejections.some(({ kind, unknown }) => faults.includes(kind) && !unknown);
      if (clashesHere) getOrCreate(clashes, pod, () => clashOf(pod, [host], world));
      else assume(pod, host, world);
    }
  }
  return [...clashes.values()];
}

export function clashOf(pod: Pod, unfit: readonly Host[], start: World): Contention {
  const others = unfit.flatMap((host) => start.on(host));
  const rivals = unique([pod, ...others.flatMap((resident) => resident.pod ?? [])]);
  const fits = fitter(pod, withoutYielding(rivals, start));
  const packing = unfit.every((host) => fits(host)) ? "undecided" : "impossible";
  return {
    left: [pod, ...unfit.slice(1).map(() => pod)],
    rivals,
    verdicts: verdictsOn(pod, start, unfit),
    world: start,
    packing,
  };
}
