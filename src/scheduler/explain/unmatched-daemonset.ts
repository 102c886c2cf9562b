// Explains why the DaemonSet controller makes no pod for any node.
import type { Rejection } from "../filters/filter.ts";
import { runFilters } from "../filters/run-filters.ts";
import { type Mitigation, mitigationOf } from "../simulate/mitigations.ts";
import type { Placement } from "../simulate/placement.ts";
import { whyIncomplete } from "../state/node-inventory.ts";
import { ownNodeTerms } from "../state/pod.ts";
import { diagnose, type Diagnosis } from "./diagnose.ts";

/** The controller picks its nodes by these alone. It ignores free room, ports and volumes. */
const CHOOSING = new Set<Rejection["kind"]>(["nodeName", "taints", "labels", "pool"]);

export function unmatchedDaemonSetOf({
  workload,
  context,
  runsNowhere,
}: Placement): { diagnosis: Diagnosis; mitigation: Mitigation | undefined } | undefined {
  if (!runsNowhere) return undefined;
  const state = context.withoutOwnPods;
  const pod = { ...context.pod(0), nodeTerms: ownNodeTerms(workload) };
  const results = runFilters(pod, state).map(({ nodeInfo, rejections }) => {
    return { nodeInfo, rejections: rejections.filter(({ kind }) => CHOOSING.has(kind)) };
  });
  return {
    diagnosis: diagnose(pod, state, results),
    mitigation: mitigationOf("doubt", whyIncomplete(state.inventory)),
  };
}
