// Explains why a workload's first replica has nowhere to run.
import { Cluster } from "../../cluster/cluster.ts";
import type { Workload } from "../../kube/workload.ts";
import { poolsOf } from "../../pools/index.ts";
import { isStartupTaint } from "../../pools/taints.ts";
import { allFits, runFilters } from "../filters/run-filters.ts";
import {
  firstReplica,
  type Mitigation,
  mitigationFor,
  mitigationOf,
  onHealthyNodes,
  workloadMitigation,
} from "../simulate/mitigations.ts";
import type { Placement } from "../simulate/placement.ts";
import { contextOf } from "../simulate/workload-context.ts";
import { nodeShouldRunDaemonPod } from "../state/daemon-pods.ts";
import type { NodeInfo } from "../state/node-info.ts";
import { wholeInventoryOf } from "../state/node-inventory.ts";
import { ownPods } from "../state/ownership.ts";
import { isTransient } from "../state/taints.ts";
import { diagnose, type Diagnosis } from "./diagnose.ts";
import { unseenProvider } from "./unseen-providers.ts";

export interface FirstReplicaMisfit {
  readonly diagnosis: Diagnosis;
  /** The nodes that would take the pod if they were healthy and not cordoned. */
  readonly unavailableNodes: readonly NodeInfo[];
  /** How many nodes and pools reject the pod. It is undefined when the pod fits no node of any cluster. */
  readonly rejectedBy: { readonly nodes: number; readonly pools: number } | undefined;
  readonly mitigation: Mitigation | undefined;
}

export function firstReplicaMisfitOf(placement: Placement): FirstReplicaMisfit | undefined {
  const { workload, context, first, runsNowhere } = placement;
  if (first || runsNowhere) return undefined;
  const [pod, state] = [context.pod(0), context.withoutOwnPods];
  const isDaemon = workload.controller === "DaemonSet";
  const results = runFilters(pod, state).filter(
    ({ nodeInfo }) => !isDaemon || nodeShouldRunDaemonPod(nodeInfo, pod) !== "no",
  );
  const unavailableNodes = isDaemon
    ? []
    : allFits(onHealthyNodes(context).pod(0), state).map(({ nodeInfo }) => nodeInfo);
  const suspects =
    unavailableNodes.length > 0 ? results.filter(({ nodeInfo }) => unavailableNodes.includes(nodeInfo)) : results;
  const diagnosis = diagnose(pod, state, results, suspects);
  const nodes = results.filter(({ nodeInfo }) => nodeInfo.node).length;
  const pools = new Set(results.flatMap(({ nodeInfo }) => nodeInfo.pool ?? [])).size;
  return {
    diagnosis,
    unavailableNodes,
    rejectedBy: state.inventory.isUnconstrained ? undefined : { nodes, pools },
    mitigation: workloadMitigation(workload) ?? misfitMitigation(placement, diagnosis, unavailableNodes),
  };
}

function misfitMitigation(
  { workload, context, isSettled }: Placement,
  { rejection }: Diagnosis,
  unavailableNodes: readonly NodeInfo[],
): Mitigation | undefined {
  const state = context.withoutOwnPods;
  if (isSettled) return { kind: "later", clause: "its pods already run, so this fails when one is replaced" };
  if (wasStuckBefore(state.cluster, workload))
    return { kind: "not-blocking", clause: "it does not fit with those nodes either" };
  if (unavailableNodes.some(isStarting)) return { kind: "heals", clause: "that node is still starting" };
  const provider = rejection && unseenProvider(rejection, context.pod(0), state);
  return mitigationOf("doubt", provider) ?? mitigationFor(context, firstReplica);
}

function isStarting({ node, taints }: NodeInfo): boolean {
  return !node?.body.spec?.unschedulable && taints.filter(isTransient).every(isStartupTaint);
}

/** A workload of the snapshot that has nowhere to run even now is not stranded by `--without`. */
function wasStuckBefore(cluster: Cluster, workload: Workload): boolean {
  if (cluster.settings.without.length === 0 || workload.resource.source !== "snapshot") return false;
  if (workload.controller === "Pod" || ownPods(cluster, workload).length > 0) return false;
  // What a pool could have added there is no longer known.
  return poolsOf(cluster).length === 0 && !firstReplica(contextOf(wholeInventoryOf(cluster), workload));
}
