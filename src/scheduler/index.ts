// The scheduler's one entry point.
export { explainPlacement, summarizePool } from "./explain/explanation.ts";
export { isPermanentlyUnschedulable } from "./simulate/permanently-unschedulable.ts";
export { placementOf } from "./simulate/placement.ts";
export { daemonPodCount } from "./state/daemon-pods.ts";
export { ownPods } from "./state/ownership.ts";
