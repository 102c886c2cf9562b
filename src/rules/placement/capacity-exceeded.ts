import type { Cluster } from "../../cluster/cluster.ts";
import { groupBy, unique } from "../../util/collections.ts";
import { nameOf } from "../../kube/identity.ts";
import { count, listOf } from "../../util/wording.ts";
import type { Problem } from "../../model/problem.ts";
import { type NodeInventory, inventoryOf } from "../../scheduler/state/node-inventory.ts";
import { eligibleFor, firstFit } from "../../scheduler/filters/run-filters.ts";
import { moreNodes } from "../../scheduler/simulate/mitigations.ts";
import { totalOf } from "../../scheduler/state/assigned-pods.ts";
import { baselineOf } from "../../scheduler/simulate/workload-context.ts";
import { type Contention, contentionsOf } from "../../scheduler/simulate/contention.ts";
import type { Rule } from "../rule.ts";
import { diagnose } from "../../scheduler/explain/diagnose.ts";
import { roundAmount } from "../../scheduler/explain/blame/resources.ts";
import { fittingPlacements } from "./subjects.ts";
import { headline, quotedMessage, reasonLines } from "../../scheduler/explain/wording.ts";

export const capacityExceeded: Rule = {
  id: "capacity-exceeded",
  severity: "error",
  admission: "warn",
  dependsOnNodes: true,
  coverageFrom: "unschedulable",
  baseline: { reportedOnFirstObject: true },
  summary: "Workloads fit one by one but not together.",
  description:
    "The pods of the apply are placed in order, each on the emptiest node, as the scheduler would. If some are left " +
    "over it is a warning, and an error once it is proved that no packing holds them all. Jobs are left out, since " +
    "they end.",
  *check(cluster) {
    const inventory = inventoryOf(cluster);
    if (inventory.isUnconstrained) return;
    const lasting = fittingPlacements(cluster).filter(
      ({ workload: { idle, inferred, controller } }) =>
        !idle && !inferred && controller !== "Job" && controller !== "CronJob",
    );
    for (const contention of contentionsOf(inventory, lasting)) yield problemOf(cluster, contention);
  },
};

function problemOf(cluster: Cluster, contention: Contention): Problem {
  const { left, competitors, filterResults, state, packing } = contention;
  const [pod] = left;
  const { at, label, help, related, rejection } = diagnose(pod, state, filterResults);
  const others = unique(competitors.map(({ workload }) => workload)).filter((workload) => workload !== pod.workload);
  const names =
    listOf(
      others.map(({ resource }) => nameOf(resource)),
      3,
    ) || "the rest of the apply";
  const leftOver = [...groupBy(left, ({ workload }) => workload)].map(
    ([{ resource }, pods]) => `${count(pods.length, "pod")} of ${nameOf(resource)}`,
  );
  const total = totalOf(competitors.filter(({ workload }) => workload.controller !== "DaemonSet"));
  const demands = (rejection?.kind === "resources" ? rejection.shortages : []).flatMap(({ resource }) =>
    total.has(resource) ? `${roundAmount(resource, total.get(resource) ?? 0)} ${resource}` : [],
  );
  // A new node for any of the rivals makes room for the rest.
  const hasTemplate = (inventory: NodeInventory): boolean =>
    unique(competitors).some((competitor) => {
      const templates = inventory.templates.filter(({ pool }) => !pool || !state.inventory.pools.includes(pool));
      return (
        competitor.workload.controller !== "DaemonSet" &&
        firstFit(
          competitor,
          baselineOf(inventory),
          templates.filter((template) => eligibleFor(competitor, baselineOf(inventory)).templates.includes(template)),
        )
      );
    });
  const but = {
    exists: "all would fit if the scheduler packed them differently",
    undecided: "another packing or preemption might place them all",
    impossible: undefined,
  }[packing];
  return {
    ...headline(
      cluster,
      `${nameOf(pod.workload.resource)} fits on its own, not together with ${names}`,
      but ?? moreNodes(state.inventory, hasTemplate),
    ),
    at,
    label,
    help,
    related,
    details: [
      `left over: ${listOf(leftOver)}`,
      ...(demands.length > 0 ? [`the pods to be placed request ${listOf(demands)} in all`] : []),
      ...reasonLines(filterResults, pod, state),
    ],
    kubernetes: quotedMessage(filterResults, pod, state),
  };
}
