import type { Cluster } from "../../cluster/cluster.ts";
import { groupBy, unique } from "../../util/collections.ts";
import { nameOf } from "../../kube/identity.ts";
import { count, listOf } from "../../util/wording.ts";
import type { Problem } from "../../model/problem.ts";
import { type Fleet, fleetOf } from "../../scheduler/fleet.ts";
import { eligibleFor, firstFit } from "../../scheduler/judge.ts";
import { moreNodes } from "../../scheduler/relief.ts";
import { totalOf } from "../../scheduler/residents.ts";
import { baselineOf } from "../../scheduler/scene.ts";
import { type Contention, contentionsOf } from "../../scheduler/together.ts";
import type { Rule } from "../rule.ts";
import { diagnose } from "./blame/index.ts";
import { roundAmount } from "./blame/resources.ts";
import { fittingPlacements } from "./subjects.ts";
import { headline, quotedMessage, reasonLines } from "./wording.ts";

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
    const fleet = fleetOf(cluster);
    if (fleet.isBlind) return;
    const lasting = fittingPlacements(cluster).filter(
      ({ workload: { idle, inferred, controller } }) =>
        !idle && !inferred && controller !== "Job" && controller !== "CronJob",
    );
    for (const contention of contentionsOf(fleet, lasting)) yield problemOf(cluster, contention);
  },
};

function problemOf(cluster: Cluster, contention: Contention): Problem {
  const { left, rivals, verdicts, world, packing } = contention;
  const [pod] = left;
  const { at, label, help, related, rejection } = diagnose(pod, world, verdicts);
  const others = unique(rivals.map(({ workload }) => workload)).filter((workload) => workload !== pod.workload);
  const names =
    listOf(
      others.map(({ resource }) => nameOf(resource)),
      3,
    ) || "the rest of the apply";
  const leftOver = [...groupBy(left, ({ workload }) => workload)].map(
    ([{ resource }, pods]) => `${count(pods.length, "pod")} of ${nameOf(resource)}`,
  );
  const total = totalOf(rivals.filter(({ workload }) => workload.controller !== "DaemonSet"));
  const demands = (rejection?.kind === "resources" ? rejection.shortages : []).flatMap(({ resource }) =>
    total.has(resource) ? `${roundAmount(resource, total.get(resource) ?? 0)} ${resource}` : [],
  );
  // A new node for any of the rivals makes room for the rest.
  const hasOffer = (fleet: Fleet): boolean =>
    unique(rivals).some((rival) => {
      const offers = fleet.offers.filter(({ pool }) => !pool || !world.fleet.pools.includes(pool));
      return (
        rival.workload.controller !== "DaemonSet" &&
        firstFit(
          rival,
          baselineOf(fleet),
          offers.filter((offer) => eligibleFor(rival, baselineOf(fleet)).offers.includes(offer)),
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
      but ?? moreNodes(world.fleet, hasOffer),
    ),
    at,
    label,
    help,
    related,
    details: [
      `left over: ${listOf(leftOver)}`,
      ...(demands.length > 0 ? [`the pods to be placed request ${listOf(demands)} in all`] : []),
      ...reasonLines(verdicts, pod, world),
    ],
    kubernetes: quotedMessage(verdicts, pod, world),
  };
}
