// `unschedulable` and `nodes-unavailable`: one analysis, since the second stands in for the first.
import type { Cluster } from "../../cluster/cluster.ts";
import { nameOf } from "../../kube/identity.ts";
import { memoize } from "../../util/memoize.ts";
import { count } from "../../util/wording.ts";
import type { Workload } from "../../kube/workload.ts";
import type { Problem } from "../../model/problem.ts";
import { poolsOf } from "../../pools/index.ts";
import { isStartupTaint } from "../../pools/taints.ts";
import { nodeShouldRunDaemonPod } from "../../scheduler/state/daemon-pods.ts";
import { type NodeInventory, wholeInventoryOf } from "../../scheduler/state/node-inventory.ts";
import { allFits, type FilterResult, runFilters } from "../../scheduler/filters/run-filters.ts";
import { ownPods } from "../../scheduler/state/ownership.ts";
import type { Placement } from "../../scheduler/simulate/placement.ts";
import { firstReplica, onHealthyNodes, mitigationFor } from "../../scheduler/simulate/mitigations.ts";
import { contextOf } from "../../scheduler/simulate/workload-context.ts";
import { isTransient } from "../../scheduler/state/taints.ts";
import type { Rule } from "../rule.ts";
import { diagnose } from "../../scheduler/explain/diagnose.ts";
import { placementCoverage } from "./coverage.ts";
import { nearMisfits } from "./near-misfits.ts";
import { placementsOf } from "./subjects.ts";
import { undecidedProblems } from "./undecided.ts";
import { unseenProvider } from "../../scheduler/explain/unseen-providers.ts";
import { harmlessness, headline, nodesPhrase, quotedMessage, reasonLines } from "../../scheduler/explain/wording.ts";

interface Misfit {
  readonly isNodeUnavailable: boolean;
  readonly problem: Problem;
}

const misfitsOf = memoize((cluster: Cluster): Misfit[] =>
  placementsOf(cluster)
    .filter(({ first, runsNowhere }) => !first && !runsNowhere)
    .map((placement) => misfitOf(cluster, placement)),
);

function misfitOf(cluster: Cluster, { workload, context, isSettled }: Placement): Misfit {
  const { withoutOwnPods } = context;
  const pod = context.pod(0);
  const isDaemon = workload.controller === "DaemonSet";
  const filterResults = runFilters(pod, withoutOwnPods).filter(
    ({ nodeInfo }) => !isDaemon || nodeShouldRunDaemonPod(nodeInfo, pod) !== "no",
  );
  const sick = isDaemon ? [] : allFits(onHealthyNodes(context).pod(0), withoutOwnPods).map(({ nodeInfo }) => nodeInfo);
  const isNodeUnavailable = sick.length > 0;
  const suspects = isNodeUnavailable ? filterResults.filter(({ nodeInfo }) => sick.includes(nodeInfo)) : filterResults;
  const { rejection, further, at, label, help, related, target, waitsFor } = diagnose(pod, withoutOwnPods, suspects);
  const isStarting = sick.some(
    ({ node, taints }) => !node?.body.spec?.unschedulable && taints.filter(isTransient).every(isStartupTaint),
  );
  const but =
    harmlessness(workload) ??
    (isSettled ? "its pods already run, so this strikes when one is replaced" : undefined) ??
    (wasStuckBefore(cluster, workload) ? "it does not fit with those nodes either" : undefined) ??
    (isStarting ? "that node is still starting" : undefined) ??
    (rejection && unseenProvider(rejection, pod, withoutOwnPods)) ??
    mitigationFor(context, firstReplica);
  const name = nameOf(workload.resource);
  const text = isNodeUnavailable
    ? `${name} fits only ${nodesPhrase(sick)}, which ${sick.length > 1 ? "are" : "is"} not available`
    : `${name} ${fitsNone(filterResults, withoutOwnPods.inventory)}`;
  const details = [...reasonLines(filterResults, pod, withoutOwnPods), ...further];
  const kubernetes = quotedMessage(filterResults, pod, withoutOwnPods);
  return {
    isNodeUnavailable,
    problem: { at, label, help, related, target, waitsFor, ...headline(cluster, text, but), details, kubernetes },
  };
}

/** A workload of the snapshot that has nowhere to run even now is not stranded by `--without`. */
function wasStuckBefore(cluster: Cluster, workload: Workload): boolean {
  if (cluster.settings.without.length === 0 || workload.resource.source !== "snapshot") return false;
  if (workload.controller === "Pod" || ownPods(cluster, workload).length > 0) return false;
  // What a pool could have added there is no longer known.
  return poolsOf(cluster).length === 0 && !firstReplica(contextOf(wholeInventoryOf(cluster), workload));
}

function fitsNone(filterResults: readonly FilterResult[], { isUnconstrained }: NodeInventory): string {
  if (isUnconstrained) return "can run on no node of any cluster";
  const nodes = filterResults.filter(({ nodeInfo }) => nodeInfo.node).length;
  const pools = new Set(filterResults.flatMap(({ nodeInfo }) => nodeInfo.pool ?? [])).size;
  const parts = [...(nodes > 0 ? [count(nodes, "node")] : []), ...(pools > 0 ? [count(pools, "pool")] : [])];
  if (nodes + pools === 1) return `does not fit the only ${nodes > 0 ? "node" : "pool"}`;
  return parts.length > 0 ? `fits none of ${parts.join(" and ")}` : "has no node to run on";
}

export const unschedulable: Rule = {
  id: "unschedulable",
  severity: "error",
  admission: "deny-if-never-schedulable",
  dependsOnNodes: true,
  meansNoPodRuns: true,
  summary: "No node and no pool can take a workload's first replica.",
  description:
    "The pod is put through the default scheduler's filters on every node of the snapshot and on every kind of node " +
    "that a pool can add. The finding points at the field that keeps it off the nearest one. It is a warning if the " +
    "pod can preempt others, if there are plainly more nodes than the known ones, or if no pod is made now.",
  *check(cluster) {
    yield* misfitsOf(cluster).flatMap(({ isNodeUnavailable, problem }) => (isNodeUnavailable ? [] : [problem]));
    yield* nearMisfits(cluster);
    yield* undecidedProblems(cluster);
  },
  coverage: placementCoverage,
};

export const nodesUnavailable: Rule = {
  id: "nodes-unavailable",
  severity: "error",
  admission: "warn",
  dependsOnNodes: true,
  coverageFrom: "unschedulable",
  meansNoPodRuns: true,
  firesOccasionally: true,
  summary: "The only nodes that would fit a workload are NotReady, under pressure or cordoned.",
  description:
    "The manifest is right and the pod will stay Pending all the same. The finding names the nodes and their " +
    "conditions. Mend or uncordon one, or take a fresh snapshot if that has been done.",
  check: (cluster) =>
    misfitsOf(cluster).flatMap(({ isNodeUnavailable, problem }) => (isNodeUnavailable ? [problem] : [])),
};
