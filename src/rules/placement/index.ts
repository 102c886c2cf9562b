import type { Rule } from "../rule.ts";
import { capacityExceeded } from "./capacity-exceeded.ts";
import { daemonSetNoNodes } from "./daemonset-no-nodes.ts";
import { drainBlocked } from "./drain-blocked.ts";
import { nodesUnavailable, unschedulable } from "./first-replica.ts";
import { poolNotIsolated } from "./pool-not-isolated.ts";
import { replicasUnplaceable } from "./replicas-unplaceable.ts";
import { rolloutDeadlock } from "./rollout-deadlock.ts";
import { volumeMultiAttach } from "./volume-multi-attach.ts";

export const placementRules: readonly Rule[] = [
  unschedulable,
  nodesUnavailable,
  replicasUnplaceable,
  capacityExceeded,
  daemonSetNoNodes,
  volumeMultiAttach,
  rolloutDeadlock,
  poolNotIsolated,
  drainBlocked,
];
