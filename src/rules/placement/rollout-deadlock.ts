import type { Cluster } from "../../cluster/cluster.ts";
import { type RollingUpdate, rollingUpdateOf } from "../../cluster/replicas.ts";
import { nameOf } from "../../kube/identity.ts";
import { valueAt } from "../../util/json.ts";
import { memoize } from "../../util/memoize.ts";
import { keyAt } from "../../kube/resource.ts";
import { snippet } from "../../kube/snippet.ts";
import { count } from "../../util/wording.ts";
import { hasNoPods } from "../../kube/workload.ts";
import type { Problem } from "../../model/problem.ts";
import { changeOf, replacesImage } from "../../apiserver/update/pod-template.ts";
import { ownPods } from "../../scheduler/index.ts";
import { runFilters } from "../../scheduler/filters/run-filters.ts";
import type { Placement } from "../../scheduler/simulate/placement.ts";
import { mitigationFor } from "../../scheduler/simulate/mitigations.ts";
import {
  type Deadlock,
  deadlockOf,
  nextRollout,
  type Rollout,
  startedRollout,
} from "../../scheduler/simulate/rollout.ts";
import type { WorkloadContext } from "../../scheduler/simulate/workload-context.ts";
import type { Rule } from "../rule.ts";
import { diagnose } from "../../scheduler/explain/diagnose.ts";
import { fittingPlacements } from "./subjects.ts";
import { headline, quotedMessage, reasonLines } from "../../scheduler/explain/wording.ts";

export const rolloutDeadlock: Rule = {
  id: "rollout-deadlock",
  severity: "warning",
  admission: "warn",
  dependsOnNodes: true,
  coverageFrom: "unschedulable",
  summary: "A rolling update can never finish.",
  description:
    "No old pod may go until a new one runs, and the new one has no place until an old one goes. It is an error if " +
    "the snapshot shows that this apply starts the update, and a warning about the next one otherwise. The help " +
    "gives a strategy that works.",
  check: (cluster) => deadlocksOf(cluster),
};

export const deadlocksOf = memoize((cluster: Cluster): Problem[] =>
  fittingPlacements(cluster).flatMap((placement) => check(cluster, placement) ?? []),
);

function check(cluster: Cluster, placement: Placement): Problem | undefined {
  const { workload, context, outcome } = placement;
  const { resource } = workload;
  const { wanted } = outcome;
  const strategy = rollingUpdateOf(workload, wanted);
  if (!strategy || hasNoPods(workload) || resource.source === "snapshot") return undefined;
  const isDaemon = workload.controller === "DaemonSet";
  const waitsForSurge = isDaemon ? strategy.surge > 0 : strategy.unavailable === 0;
  const change =
    !resource.live && replacesImage(workload, ownPods(cluster, workload)) ? "replaced" : changeOf(workload);
  const isPaused = valueAt(resource.body, "spec", "paused") === true;
  const mayJam = change === "reshaped" ? waitsForSurge || !isDaemon : change === "replaced" && waitsForSurge;

  const started = mayJam && !isPaused ? startedRollout(context) : undefined;
  const jam = started && deadlockOf(started, wanted, strategy);
  if (jam) {
    const finishesIn = (other: WorkloadContext): boolean => {
      const rollout = startedRollout(other);
      return !rollout || !deadlockOf(rollout, wanted, strategy);
    };
    const but = jam.isCertain ? mitigationFor(context, finishesIn) : "another order of replacement might get through";
    const text = `this apply starts a rolling update of ${nameOf(resource)} that can never finish`;
    return { severity: "error", ...headline(cluster, text, but), ...explanation(started, jam, wanted, strategy) };
  }

  const next = waitsForSurge ? nextRollout(context, wanted, outcome) : undefined;
  const nextJam = next && deadlockOf(next, wanted, strategy);
  if (!nextJam) return undefined;
  const but = mitigationFor(context, (other) => {
    const rollout = nextRollout(other, wanted);
    return !!rollout && !deadlockOf(rollout, wanted, strategy);
  });
  const text = `the next rolling update of ${nameOf(resource)} will never finish`;
  return { ...headline(cluster, text, but), ...explanation(next, nextJam, wanted, strategy) };
}

function explanation(
  rollout: Rollout,
  jam: Deadlock,
  replicas: number,
  strategy: RollingUpdate,
): Omit<Problem, "message"> {
  const { pod } = rollout;
  const { workload } = pod;
  const { state, claim } = jam;
  const filterResults = runFilters(pod, state, jam.nodeInfos);
  const cause = diagnose(pod, state, filterResults);
  const isDaemon = workload.controller === "DaemonSet";
  const isWritten = valueAt(workload.resource.body, ...strategy.at.path, "rollingUpdate") !== undefined;
  const inTurn = { ...strategy, surge: 0, unavailable: 1 };
  const worksInTurn = isDaemon || (replicas > 1 && !deadlockOf(rollout, replicas, inTurn));
  const working = worksInTurn
    ? { type: "RollingUpdate", rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }
    : { type: "Recreate" };
  const limit = isDaemon
    ? "with maxSurge, each new pod must run beside the old one"
    : strategy.unavailable > 0
      ? `only ${count(strategy.unavailable, "old pod")} may go before a new one runs`
      : `${isWritten ? "" : `with ${count(replicas, "replica")}, the default `}maxUnavailable comes to 0, so no old pod goes until a new one runs`;
  const tie = claim
    ? [`claim ${claim.name} is ReadWriteOnce, so the new pod can start only on the old one's node`]
    : [];
  const advice = worksInTurn ? "let an old pod go first" : "stop the old pods first, at the cost of a short outage";
  return {
    ...(isWritten
      ? { at: keyAt(strategy.at), label: limit, related: [{ at: cause.at, message: cause.label }] }
      : { at: cause.at, label: cause.label }),
    details: [...(isWritten ? [] : [limit]), ...tie, ...reasonLines(filterResults, pod, state)],
    kubernetes: jam.nodeInfos ? undefined : quotedMessage(filterResults, pod, state),
    help: `${advice}:\n${snippet(strategy.at, { [isDaemon ? "updateStrategy" : "strategy"]: working })}`,
  };
}
