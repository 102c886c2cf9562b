// Replicas that follow the first one, wherever the scheduler happens to put it.
import { groupBy } from "../util/collections.ts";
import { type Filling, placeInTurn } from "./fill.ts";
import { domainOf } from "./host.ts";
import { allFits, assume } from "./judge.ts";
import { selectsPeer } from "./pod-terms.ts";
import { missingPods, type Scene } from "./scene.ts";
import { isNodeLocal } from "./supply.ts";

const MOST_STARTS = 20;
const MOST_REPLICAS = 100;

/** A filling that fails only because of the node that its first pod took, if there is such a node. */
export function unluckyFilling(scene: Scene, wanted: number): Filling | undefined {
  const pod = scene.pod(0);
  const keys = pod.affinity.flatMap((term) =>
    selectsPeer(scene.world.cluster, term, pod) === "yes" ? term.topologyKey : [],
  );
  const pinsVolume = pod.claims.some(({ isShared, supply }) => {
    if (!isShared || supply.state !== "open" || !supply.waitsForPod) return false;
    return supply.volumes.length > 0 || (supply.provisioner !== undefined && isNodeLocal(supply.provisioner));
  });
  if ((keys.length === 0 && !pinsVolume) || wanted > MOST_REPLICAS || scene.workload.controller === "DaemonSet")
    return undefined;
  const [first, ...rest] = missingPods(scene, wanted);
  if (!first || rest.length === 0) return undefined;
  const nodes = allFits(first, scene.world).flatMap(({ host }) => (host.node ? [host] : []));
  const starts = groupBy(nodes, (host) => (pinsVolume ? host.name : keys.map((key) => domainOf(host, key)).join()));
  for (const [host] of [...starts.values()].slice(0, MOST_STARTS)) {
    const world = scene.world.fork();
    assume(first, host, world);
    const result = placeInTurn(rest, world);
    if (result.stuck) return { ...result, wanted, placed: wanted - rest.length + result.residents.length };
  }
  return undefined;
}
