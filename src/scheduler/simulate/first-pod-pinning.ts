// Self-affinity or a node-local volume pins every replica to wherever the scheduler happens to put the first one.
import { groupBy } from "../../util/collections.ts";
import { type PlacementOutcome, placeInTurn } from "./place-replicas.ts";
import { domainOf } from "../state/node-info.ts";
import { allFits, assume } from "../filters/run-filters.ts";
import { selectsPeer } from "../state/pod-terms.ts";
import { missingPods, type WorkloadContext } from "./workload-context.ts";
import { isNodeLocal } from "../state/claim-binding.ts";

const MOST_STARTS = 20;
const MOST_REPLICAS = 100;

/** Looks for a node that takes the first pod but leaves no place for the rest, and returns that failed outcome. */
export function firstPodPinningOf(context: WorkloadContext, wanted: number): PlacementOutcome | undefined {
  const pod = context.pod(0);
  const keys = pod.affinity.flatMap((term) =>
    selectsPeer(context.state.cluster, term, pod) === "yes" ? term.topologyKey : [],
  );
  const pinsVolume = pod.claims.some(({ isShared, binding }) => {
    if (!isShared || binding.state !== "open" || !binding.waitsForPod) return false;
    return binding.volumes.length > 0 || (binding.provisioner !== undefined && isNodeLocal(binding.provisioner));
  });
  if ((keys.length === 0 && !pinsVolume) || wanted > MOST_REPLICAS || context.workload.controller === "DaemonSet")
    return undefined;
  const [first, ...rest] = missingPods(context, wanted);
  if (!first || rest.length === 0) return undefined;
  const nodes = allFits(first, context.state).flatMap(({ nodeInfo }) => (nodeInfo.node ? [nodeInfo] : []));
  const starts = groupBy(nodes, (nodeInfo) =>
    pinsVolume ? nodeInfo.name : keys.map((key) => domainOf(nodeInfo, key)).join(),
  );
  for (const [nodeInfo] of [...starts.values()].slice(0, MOST_STARTS)) {
    const state = context.state.fork();
    assume(first, nodeInfo, state);
    const result = placeInTurn(rest, state);
    if (result.stuck) return { ...result, wanted, placed: wanted - rest.length + result.assignedPods.length };
  }
  return undefined;
}
