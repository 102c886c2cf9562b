import type { Cluster } from "../../cluster/cluster.ts";
import { replicasOf } from "../../cluster/replicas.ts";
import type { PodDisruptionBudget } from "../../kube/api.ts";
import { groupBy } from "../../util/collections.ts";
import { nameOf } from "../../kube/identity.ts";
import { fieldOf, isUnknownAt, keyAt, type Resource } from "../../kube/resource.ts";
import { selects } from "../../kube/selector.ts";
import { snippet } from "../../kube/snippet.ts";
import { count, listOf } from "../../util/wording.ts";
import type { Workload } from "../../kube/workload.ts";
import type { Problem } from "../../model/problem.ts";
import { existingNodes, inventoryOf, isTakenAway } from "../../scheduler/state/node-inventory.ts";
import { nodeInfoOf } from "../../scheduler/state/node-info.ts";
import { matchesTerms } from "../../scheduler/state/node-terms.ts";
import { ownPods } from "../../scheduler/state/ownership.ts";
import { placementOf } from "../../scheduler/simulate/placement.ts";
import { ownNodeTerms } from "../../scheduler/state/pod.ts";
import { isTerminating, type AssignedPod } from "../../scheduler/state/assigned-pods.ts";
import { SchedulerState } from "../../scheduler/state/scheduler-state.ts";
import type { Rule } from "../rule.ts";
import { admittedWorkloads, isRecreatedElsewhere } from "./subjects.ts";
import { headline } from "../../scheduler/explain/wording.ts";

type Budget = Resource<PodDisruptionBudget>;

const REFUSAL = "Cannot evict pod as it would violate the pod's disruption budget.";

export const drainBlocked: Rule = {
  id: "drain-blocked",
  severity: "warning",
  admission: "warn",
  dependsOnNodes: true,
  coverageFrom: "unschedulable",
  firesOccasionally: true,
  summary: "With --without: a PodDisruptionBudget, or a pod with no controller, would stop the drain.",
  description:
    "A drain evicts pods one by one and waits for their replacements. It never ends if a budget allows no " +
    "disruption, if too few replacements have a place, or if two budgets cover one pod. kubectl also refuses to " +
    "drain a pod that nothing would recreate.",
  *check(cluster) {
    if (cluster.settings.without.length === 0) return;
    const state = SchedulerState.of(inventoryOf(cluster));
    const drained = existingNodes(cluster).filter((node) => isTakenAway(cluster, node));
    const pods = drained.flatMap((node) => state.on(nodeInfoOf(node))).filter((pod) => !isTerminating(pod));
    const isBare = ({ resource }: AssignedPod): boolean => !resource?.body.metadata?.ownerReferences?.length;
    const owned = new Set(
      admittedWorkloads(cluster).flatMap((w) => (w.controller === "Pod" ? [] : ownPods(cluster, w))),
    );
    for (const pod of pods.filter((candidate) => isBare(candidate) && !owned.has(candidate)))
      yield* barePod(cluster, pod);

    const evicted = groupBy(
      pods.filter((pod) => isBare(pod) || (pod.resource && isRecreatedElsewhere(pod.resource))),
      ({ namespace }) => namespace,
    );
    const workloads = groupBy(admittedWorkloads(cluster), ({ namespace }) => namespace);
    for (const [namespace = "", budgets] of groupBy(cluster.all("PodDisruptionBudget"), (budget) => budget.namespace)) {
      for (const [i, budget] of budgets.entries()) {
        const leaving = (evicted.get(namespace) ?? []).filter((pod) => covers(budget, pod));
        const covered = (workloads.get(namespace) ?? []).filter(
          (w) => w.controller !== "DaemonSet" && covers(budget, w),
        );
        const mayLand = (workload: Workload): boolean =>
          ownPods(cluster, workload).length === 0 &&
          drained.some((node) => matchesTerms(nodeInfoOf(node), ownNodeTerms(workload)) !== "no");
        if (leaving.length === 0 && !covered.some(mayLand)) continue;
        const twin = budgets.slice(0, i).find((other) => leaving.some((pod) => covers(other, pod)));
        const problem = twin ? overlap(cluster, budget, twin) : exhaustion(state, budget, covered, leaving);
        if (problem) yield problem;
      }
    }
  },
};

function covers({ body }: Budget, { labels }: Pick<Workload, "labels">): boolean {
  return selects(body.spec?.selector, labels) === "yes";
}

function* barePod(cluster: Cluster, { resource, nodeName }: AssignedPod): Generator<Problem> {
  if (!resource) return;
  yield {
    ...headline(cluster, `${nameOf(resource)} is lost: it runs on ${nodeName}, and no controller would recreate it`),
    at: fieldOf(cluster.find(resource) ?? resource, "metadata", "name"),
    help: "run it from a Deployment or a Job; or, if it may go, drain with --force",
  };
}

function overlap(cluster: Cluster, budget: Budget, twin: Budget): Problem {
  return {
    ...headline(cluster, `${nameOf(budget)} blocks the drain: ${twin.name} covers the same pods`),
    at: keyAt(fieldOf(budget, "spec", "selector")),
    target: twin,
    kubernetes: "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.",
    help: "delete one of the two, or narrow its selector",
  };
}

function isReady({ resource }: AssignedPod): boolean {
  return resource?.body.status?.conditions?.find(({ type }) => type === "Ready")?.status !== "False";
}

function exhaustion(
  state: SchedulerState,
  budget: Budget,
  covered: readonly Workload[],
  leaving: readonly AssignedPod[],
): Problem | undefined {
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

  const sick = running.filter((pod) => !isReady(pod) && inventory.node(pod.nodeName)).length;
  const homeless = sum((workload) => {
    const { wanted, placed } = placementOf(cluster, workload).outcome;
    return workload.idle ? 0 : wanted - placed;
  });
  // The last eviction needs one pod to spare, and every replacement that has a place has started by then.
  if (expected - sick - Math.max(1, homeless) >= needed) return undefined;
  const isRigid = expected - 1 < needed;
  const label = isRigid
    ? `of ${count(expected, "pod")}, none may be disrupted`
    : homeless > 0
      ? `${needed} of ${expected} pods must stay available, and ${homeless} would have nowhere to go`
      : `${needed} of ${expected} pods must stay available, and ${sick} ${sick > 1 ? "are" : "is"} not ready`;
  const names = listOf(leaving.map(({ name, nodeName }) => `${name} on ${nodeName}`));
  return {
    ...headline(cluster, `${nameOf(budget)} blocks the drain`),
    at,
    label,
    details: [leaving.length > 0 ? `to be evicted: ${names}` : "its pods do not run yet, and may land on those nodes"],
    kubernetes: REFUSAL,
    help: isRigid
      ? `add a replica, or replace ${field} by:\n${snippet(at, { maxUnavailable: 1 })}`
      : homeless > 0
        ? "add nodes that can take those pods before the drain"
        : "get those pods ready before the drain",
  };
}
