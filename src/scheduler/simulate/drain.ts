// Finds what would stop a drain of the nodes that `--without` takes away.
// Upstream counts a budget's allowed disruptions in pkg/controller/disruption/disruption.go.
import { Cluster } from "../../cluster/cluster.ts";
import { replicasOf } from "../../cluster/replicas.ts";
import type { PodDisruptionBudget } from "../../kube/api.ts";
import { fieldOf, isUnknownAt, type Resource } from "../../kube/resource.ts";
import { selects } from "../../kube/selector.ts";
import type { Workload } from "../../kube/workload.ts";
import { groupBy } from "../../util/collections.ts";
import { type AssignedPod, isTerminating } from "../state/assigned-pods.ts";
import { nodeInfoOf } from "../state/node-info.ts";
import { existingNodes, inventoryOf, isTakenAway } from "../state/node-inventory.ts";
import { matchesTerms } from "../state/node-terms.ts";
import { isRecreatedElsewhere, ownPods } from "../state/ownership.ts";
import { ownNodeTerms } from "../state/pod.ts";
import { SchedulerState } from "../state/scheduler-state.ts";
import { placementOf } from "./placement.ts";

type Budget = Resource<PodDisruptionBudget>;

export type DrainBlocker =
  | { readonly kind: "bare-pod"; readonly pod: Resource; readonly nodeName: string }
  | { readonly kind: "overlapping-budgets"; readonly budget: Budget; readonly twin: Budget }
  | ExhaustedBudget;

export interface ExhaustedBudget {
  readonly kind: "exhausted-budget";
  readonly budget: Budget;
  readonly field: "minAvailable" | "maxUnavailable";
  /** How many pods the budget covers. */
  readonly expected: number;
  /** How many of them must stay available. */
  readonly needed: number;
  readonly notReady: number;
  /** How many replacements would have no node. */
  readonly unplaced: number;
  /** The covered pods that run on the drained nodes. */
  readonly leaving: readonly AssignedPod[];
}

export function* drainBlockersOf(cluster: Cluster, admitted: readonly Workload[]): Generator<DrainBlocker> {
  const state = SchedulerState.of(inventoryOf(cluster));
  const drained = existingNodes(cluster).filter((node) => isTakenAway(cluster, node));
  const pods = drained.flatMap((node) => state.on(nodeInfoOf(node))).filter((pod) => !isTerminating(pod));
  const isBare = ({ resource }: AssignedPod): boolean => !resource?.body.metadata?.ownerReferences?.length;
  const owned = new Set(admitted.flatMap((w) => (w.controller === "Pod" ? [] : ownPods(cluster, w))));
  for (const { resource, nodeName } of pods.filter((pod) => isBare(pod) && !owned.has(pod))) {
    if (resource) yield { kind: "bare-pod", pod: resource, nodeName };
  }

  const evicted = groupBy(
    pods.filter((pod) => isBare(pod) || (pod.resource && isRecreatedElsewhere(pod.resource))),
    ({ namespace }) => namespace,
  );
  const workloads = groupBy(admitted, ({ namespace }) => namespace);
  for (const [namespace = "", budgets] of groupBy(cluster.all("PodDisruptionBudget"), (budget) => budget.namespace)) {
    for (const [i, budget] of budgets.entries()) {
      const leaving = (evicted.get(namespace) ?? []).filter((pod) => covers(budget, pod));
      const covered = (workloads.get(namespace) ?? []).filter((w) => w.controller !== "DaemonSet" && covers(budget, w));
      const mayLand = (workload: Workload): boolean =>
        ownPods(cluster, workload).length === 0 &&
        drained.some((node) => matchesTerms(nodeInfoOf(node), ownNodeTerms(workload)) !== "no");
      if (leaving.length === 0 && !covered.some(mayLand)) continue;
      const twin = budgets.slice(0, i).find((other) => leaving.some((pod) => covers(other, pod)));
      const blocker: DrainBlocker | undefined = twin
        ? { kind: "overlapping-budgets", budget, twin }
        : exhaustion(state, budget, covered, leaving);
      if (blocker) yield blocker;
    }
  }
}

function covers({ body }: Budget, { labels }: Pick<Workload, "labels">): boolean {
  return selects(body.spec?.selector, labels) === "yes";
}

function isReady({ resource }: AssignedPod): boolean {
  return resource?.body.status?.conditions?.find(({ type }) => type === "Ready")?.status !== "False";
}

function exhaustion(
  state: SchedulerState,
  budget: Budget,
  covered: readonly Workload[],
  leaving: readonly AssignedPod[],
): ExhaustedBudget | undefined {
  const { cluster, inventory } = state;
  const { selector, minAvailable, maxUnavailable } = budget.body.spec ?? {};
  const field = maxUnavailable === undefined ? "minAvailable" : "maxUnavailable";
  const at = fieldOf(budget, "spec", field);
  const running = state.selectedBy({ selector, namespaces: [budget.namespace ?? ""], topologyKey: "", path: [] });
  const sum = (measure: (workload: Workload) => number): number => covered.reduce((total, w) => total + measure(w), 0);
  const isModelled = covered.length > 0 && covered.every(({ controller }) => controller !== "Pod");
  const expected = isModelled ? sum((workload) => replicasOf(cluster, workload).count) : running.length;
  const scaled = (value: string | number = 0): number =>
    typeof value === "string" && value.endsWith("%") ? Math.ceil((parseFloat(value) * expected) / 100) : Number(value);
  const needed = maxUnavailable === undefined ? scaled(minAvailable) : expected - scaled(maxUnavailable);
  if (isUnknownAt(at) || !(needed > 0) || expected === 0) return undefined;

  const notReady = running.filter((pod) => !isReady(pod) && inventory.node(pod.nodeName)).length;
  const unplaced = sum((workload) => {
    const { wanted, placed } = placementOf(cluster, workload).outcome;
    return workload.idle ? 0 : wanted - placed;
  });
  // The last eviction needs one pod to spare, and every replacement that has a place has started by then.
  if (expected - notReady - Math.max(1, unplaced) >= needed) return undefined;
  return { kind: "exhausted-budget", budget, field, expected, needed, notReady, unplaced, leaving };
}
