// Explains why a rolling update cannot finish.
import { changeOf, replacesImage } from "../../apiserver/update/pod-template.ts";
import { type RollingUpdate, rollingUpdateOf } from "../../cluster/replicas.ts";
import { hasNoPods } from "../../kube/workload.ts";
import { valueAt } from "../../util/json.ts";
import { memoize } from "../../util/memoize.ts";
import { runFilters } from "../filters/run-filters.ts";
import { type Mitigation, mitigationFor, mitigationOf } from "../simulate/mitigations.ts";
import type { Placement } from "../simulate/placement.ts";
import { type Deadlock, deadlockOf, nextRollout, type Rollout, startedRollout } from "../simulate/rollout.ts";
import type { WorkloadContext } from "../simulate/workload-context.ts";
import type { Claim } from "../state/claims.ts";
import { ownPods } from "../state/ownership.ts";
import { diagnose, type Diagnosis } from "./diagnose.ts";

export interface RolloutDeadlock {
  /** This apply starts the update. Otherwise the next one does. */
  readonly isStarted: boolean;
  readonly strategy: RollingUpdate;
  /** The update would finish with `maxSurge: 0` and `maxUnavailable: 1`. */
  readonly worksInTurn: boolean;
  /** The ReadWriteOnce claim that ties the new pod to the old pod's node. */
  readonly claim: Claim | undefined;
  readonly diagnosis: Diagnosis;
  readonly mitigation: Mitigation | undefined;
}

export const rolloutDeadlockOf = memoize((placement: Placement): RolloutDeadlock | undefined => {
  const { workload, context, outcome } = placement;
  const { cluster } = context.state;
  const { resource } = workload;
  const { wanted } = outcome;
  const strategy = rollingUpdateOf(workload, wanted);
  if (!strategy || hasNoPods(workload) || resource.source === "snapshot") return undefined;
  const isDaemon = workload.controller === "DaemonSet";
  const waitsForSurge = isDaemon ? strategy.surge > 0 : strategy.unavailable === 0;
  const change =
    !resource.live && replacesImage(workload, ownPods(cluster, workload)) ? "replaced" : changeOf(workload);
  const isPaused = valueAt(resource.body, "spec", "paused") === true;
  const mayDeadlock = change === "reshaped" ? waitsForSurge || !isDaemon : change === "replaced" && waitsForSurge;

  const started = mayDeadlock && !isPaused ? startedRollout(context) : undefined;
  const deadlock = started && deadlockOf(started, wanted, strategy);
  if (deadlock) {
    const finishesIn = (other: WorkloadContext): boolean => {
      const rollout = startedRollout(other);
      return !rollout || !deadlockOf(rollout, wanted, strategy);
    };
    const mitigation = deadlock.isCertain
      ? mitigationFor(context, finishesIn)
      : mitigationOf("uncertain", "another order of replacement might get through");
    return { isStarted: true, mitigation, ...explainDeadlock(started, deadlock, wanted, strategy) };
  }

  const next = waitsForSurge ? nextRollout(context, wanted, outcome) : undefined;
  const nextDeadlock = next && deadlockOf(next, wanted, strategy);
  if (!nextDeadlock) return undefined;
  const mitigation = mitigationFor(context, (other) => {
    const rollout = nextRollout(other, wanted);
    return !!rollout && !deadlockOf(rollout, wanted, strategy);
  });
  return { isStarted: false, mitigation, ...explainDeadlock(next, nextDeadlock, wanted, strategy) };
});

function explainDeadlock(
  rollout: Rollout,
  { state, claim, nodeInfos }: Deadlock,
  replicas: number,
  strategy: RollingUpdate,
): Omit<RolloutDeadlock, "isStarted" | "mitigation"> {
  const { pod } = rollout;
  const diagnosis = diagnose(pod, state, runFilters(pod, state, nodeInfos));
  const inTurn = { ...strategy, surge: 0, unavailable: 1 };
  return {
    strategy,
    claim,
    worksInTurn: pod.workload.controller === "DaemonSet" || (replicas > 1 && !deadlockOf(rollout, replicas, inTurn)),
    // The scheduler's message counts every node, and here only some of them were filtered.
    diagnosis: nodeInfos ? { ...diagnosis, kubernetes: undefined } : diagnosis,
  };
}
