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
  /** Their answer depends only on the host and on `constraintsKey`. */
  readonly fixed: readonly Filter[];
  /** Their answer depends on what else runs. */
  readonly changing: readonly Filter[];
}

/** In the default scheduler's order. A node reports only the first that rejects it. */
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

/** What still stops a pod that names its node. */
export const KUBELET: Filters = {
  fixed: [nodeName, taintToleration, nodeAffinity],
  changing: [nodePorts, nodeResourcesFit, volumeBinding],
};
