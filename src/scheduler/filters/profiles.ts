import type { Filter } from "./filter.ts";
import { interPodAffinity } from "./inter-pod-affinity.ts";
import { namedNodes, nodeAffinity } from "./node-affinity.ts";
import { nodeName } from "./node-name.ts";
import { nodePorts } from "./node-ports.ts";
import { nodeResourcesFit } from "./node-resources-fit.ts";
import { nodeUnschedulable } from "./node-unschedulable.ts";
import { nodeVolumeLimits } from "./node-volume-limits.ts";
import { podTopologySpread } from "./pod-topology-spread.ts";
import { poolGrowth } from "./pool-growth.ts";
import { taintToleration } from "./taint-toleration.ts";
import { volumeBinding } from "./volume-binding.ts";
import { volumeRestrictions } from "./volume-restrictions.ts";
import { volumeZone } from "./volume-zone.ts";

export interface Filters {
  /** The answer of these filters depends only on the node and on `constraintsKey`, so it is cached. */
  readonly fixed: readonly Filter[];
  /** The answer of these filters depends on which other pods run. */
  readonly changing: readonly Filter[];
}

/** The order is that of pkg/scheduler/apis/config/v1/default_plugins.go. A node reports its first rejection. */
export const SCHEDULER: Filters = {
  fixed: [namedNodes, nodeUnschedulable, taintToleration, nodeAffinity],
  changing: [
    nodePorts,
    nodeResourcesFit,
    volumeRestrictions,
    nodeVolumeLimits,
    volumeBinding,
    volumeZone,
    podTopologySpread,
    interPodAffinity,
    poolGrowth,
  ],
};

/** A pod with a nodeName skips the scheduler, and only these stop it. See pkg/kubelet/lifecycle/predicate.go. */
export const KUBELET: Filters = {
  fixed: [nodeName, taintToleration, nodeAffinity],
  changing: [nodePorts, nodeResourcesFit, volumeBinding],
};
