import type { Cluster } from "../../cluster/cluster.ts";
import { nameOf } from "../../kube/identity.ts";
import type { Field } from "../../kube/resource.ts";
import { spelling } from "../../kube/snippet.ts";
import type { Problem } from "../../model/problem.ts";
import {
  placeReplicas,
  type PlacementOutcome,
  feasibilityInOtherOrder,
} from "../../scheduler/simulate/place-replicas.ts";
import { runFilters } from "../../scheduler/filters/run-filters.ts";
import type { Placement } from "../../scheduler/simulate/placement.ts";
import type { Pod } from "../../scheduler/state/pod.ts";
import { allReplicas, mitigationFor } from "../../scheduler/simulate/mitigations.ts";
import { firstPodPinningOf } from "../../scheduler/simulate/first-pod-pinning.ts";
import type { Rule } from "../rule.ts";
import { seeAlso } from "../../scheduler/explain/blame/blame.ts";
import { diagnose } from "../../scheduler/explain/diagnose.ts";
import { placementsOf } from "./subjects.ts";
import {
  harmlessness,
  headline,
  nodesAndPoolsPhrase,
  quotedMessage,
  reasonLines,
} from "../../scheduler/explain/wording.ts";

export const replicasUnplaceable: Rule = {
  id: "replicas-unplaceable",
  severity: "error",
  admission: "warn",
  dependsOnNodes: true,
  coverageFrom: "unschedulable",
  summary: "A workload's first replica fits and its last does not, or a DaemonSet fits only some of its nodes.",
  description:
    "Replicas are placed one after another on the nodes and on what the pools can add. An autoscaler's minimum " +
    "counts as the replica count, and its maximum gives a warning. It is an error only if no order of placement " +
    "could succeed.",
  *check(cluster) {
    for (const placement of placementsOf(cluster)) {
      const { first, outcome, replicas, context, workload } = placement;
      if (!first) continue;
      const worst = outcome.stuck ? outcome : firstPodPinningOf(context, outcome.wanted);
      if (worst?.stuck) {
        yield shortfall(cluster, placement, worst, worst.stuck);
      } else if (replicas.autoscaler && replicas.autoscaler.max > outcome.wanted && !workload.idle) {
        const scaled = placeReplicas(context, replicas.autoscaler.max);
        if (scaled.stuck) yield shortfall(cluster, placement, scaled, scaled.stuck);
      }
    }
  },
};

function shortfall(cluster: Cluster, placement: Placement, outcome: PlacementOutcome, pod: Pod): Problem {
  const { workload, replicas } = placement;
  const { state, placed, wanted, unfit } = outcome;
  const filterResults = runFilters(pod, state, unfit);
  const { at, label, help, related = [], further, rejection, isNodeUnavailable } = diagnose(pod, state, filterResults);
  const name = nameOf(workload.resource);
  const common = {
    details: [...reasonLines(filterResults, pod, state), ...further],
    kubernetes: quotedMessage(filterResults, pod, state),
  };
  if (unfit) {
    const text = `${name} has a pod that does not fit on ${nodesAndPoolsPhrase(unfit)}`;
    return { ...common, ...headline(cluster, text, excuse(placement, outcome)), at, label, help, related };
  }

  const { autoscaler } = replicas;
  const isMaximum = autoscaler !== undefined && wanted > replicas.count;
  const countAt: Field = isMaximum ? autoscaler.maxAt : replicas.at;
  const isOwnCount = countAt.resource === workload.resource;
  const text = `only ${placed} of the ${wanted} replicas of ${name} ${placed === 1 ? "fits" : "fit"}`;
  const stuck =
    workload.controller === "StatefulSet" && pod.claims.length > 0
      ? [`pod ${pod.name} is the first that does not fit`]
      : [];
  // A request that lets one more replica in is no fix for the rest.
  const otherwise = rejection?.kind === "resources" && wanted > placed + 1 ? "request less, or add nodes" : help;
  // Fewer replicas are no answer to a sick node, or to a replica that cannot reach its data.
  const isCountRight =
    isNodeUnavailable || (rejection?.kind === "volumePlace" && rejection.claim.binding.state === "bound");
  const limit = `${nameOf(autoscaler?.resource ?? workload.resource)} ${isMaximum ? "may scale it to" : "keeps it at"} ${wanted}`;
  return {
    ...common,
    ...headline(cluster, text, isMaximum ? "only its autoscaler's maximum is that high" : excuse(placement, outcome)),
    ...(isOwnCount
      ? {
          at: countAt,
          label: `${placed} ${placed === 1 ? "fits" : "fit"}`,
          related: [{ at, message: label }, ...related],
        }
      : { at, label, related: [...seeAlso(countAt, limit), ...related] }),
    details: [...stuck, ...common.details],
    help: isCountRight ? help : `lower ${spelling(countAt, String(countAt.path.at(-1)))} to ${placed}, or ${otherwise}`,
    key: isMaximum ? "maxReplicas" : undefined,
  };
}

function excuse({ workload, context, outcome: usual }: Placement, outcome: PlacementOutcome): string | undefined {
  if (workload.controller === "Job" || workload.controller === "CronJob") {
    return harmlessness(workload) ?? "the others start as those finish";
  }
  const order = (): string | undefined =>
    ({
      exists: "all would if the scheduler chose other nodes for the first ones",
      undecided: "another choice of nodes might place them all",
      impossible: undefined,
    })[usual.stuck ? feasibilityInOtherOrder(context, outcome) : "exists"];
  return harmlessness(workload) ?? order() ?? mitigationFor(context, allReplicas(outcome.wanted));
}
