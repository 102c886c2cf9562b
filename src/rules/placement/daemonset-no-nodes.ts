import { nameOf } from "../../kube/identity.ts";
import { whyIncomplete } from "../../scheduler/state/node-inventory.ts";
import { runFilters } from "../../scheduler/filters/run-filters.ts";
import { ownNodeTerms } from "../../scheduler/state/pod.ts";
import type { Rule } from "../rule.ts";
import { diagnose } from "../../scheduler/explain/diagnose.ts";
import { placementsOf } from "./subjects.ts";
import { headline, reasonLines } from "../../scheduler/explain/wording.ts";

const CHOOSING = new Set(["nodeName", "taints", "labels", "pool"]);

export const daemonSetNoNodes: Rule = {
  id: "daemonset-no-nodes",
  severity: "warning",
  admission: "warn",
  dependsOnNodes: true,
  coverageFrom: "unschedulable",
  summary: "A DaemonSet matches no node or pool, so it runs nowhere.",
  description:
    "Its controller makes a pod only for the nodes whose labels it matches and whose taints it tolerates. With no " +
    "such node it makes none, reports no error and counts as fully rolled out.",
  *check(cluster) {
    for (const { workload, context } of placementsOf(cluster).filter(({ runsNowhere }) => runsNowhere)) {
      const pod = { ...context.pod(0), nodeTerms: ownNodeTerms(workload) };
      const filterResults = runFilters(pod, context.withoutOwnPods).map(({ nodeInfo, rejections }) => {
        return { nodeInfo, rejections: rejections.filter(({ kind }) => CHOOSING.has(kind)) };
      });
      const { at, label, help, related, further } = diagnose(pod, context.withoutOwnPods, filterResults);
      const text = `${nameOf(workload.resource)} matches no node, so it runs nowhere`;
      const details = [...reasonLines(filterResults, pod, context.withoutOwnPods), ...further];
      yield {
        at,
        label,
        help,
        related,
        details,
        ...headline(cluster, text, whyIncomplete(context.withoutOwnPods.inventory)),
      };
    }
  },
};
