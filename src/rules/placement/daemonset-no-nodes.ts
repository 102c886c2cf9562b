import { nameOf } from "../../kube/identity.ts";
import { whyIncomplete } from "../../scheduler/fleet.ts";
import { verdictsOn } from "../../scheduler/judge.ts";
import { ownNodeTerms } from "../../scheduler/pod.ts";
import type { Rule } from "../rule.ts";
import { diagnose } from "./blame/index.ts";
import { placementsOf } from "./subjects.ts";
import { headline, reasonLines } from "./wording.ts";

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
    for (const { workload, scene } of placementsOf(cluster).filter(({ runsNowhere }) => runsNowhere)) {
      const pod = { ...scene.pod(0), nodeTerms: ownNodeTerms(workload) };
      const verdicts = verdictsOn(pod, scene.empty).map(({ host, rejections }) => {
        return { host, rejections: rejections.filter(({ kind }) => CHOOSING.has(kind)) };
      });
      const { at, label, help, related, further } = diagnose(pod, scene.empty, verdicts);
      const text = `${nameOf(workload.resource)} matches no node, so it runs nowhere`;
      const details = [...reasonLines(verdicts, pod, scene.empty), ...further];
      yield { at, label, help, related, details, ...headline(cluster, text, whyIncomplete(scene.empty.fleet)) };
    }
  },
};
