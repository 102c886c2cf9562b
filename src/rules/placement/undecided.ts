// Placements that could be judged neither way.
import type { Cluster } from "../../cluster/cluster.ts";
import { groupBy } from "../../util/collections.ts";
import { nameOf } from "../../kube/identity.ts";
import { keyAt } from "../../kube/resource.ts";
import { isUnknown } from "../../kube/unknown.ts";
import { count, listOf, nearestSpelling } from "../../util/wording.ts";
import type { Problem } from "../../model/problem.ts";
import { isWellKnown } from "../../pools/labels.ts";
import { describe, unmetClauses } from "../../scheduler/describe.ts";
import type { Rejection } from "../../scheduler/filters/filter.ts";
import { fleetOf } from "../../scheduler/fleet.ts";
import type { Host } from "../../scheduler/host.ts";
import type { Pod } from "../../scheduler/pod.ts";
import { hiddenIn, unmodelledIn } from "../../scheduler/unmodelled.ts";
import { seeAlso } from "./blame/blame.ts";
import { sourceOf } from "./blame/resources.ts";
import { admittedWorkloads, placementsOf } from "./subjects.ts";
import { hostsPhrase } from "./wording.ts";

const RENDER = "lint the manifest once its placeholders are filled in";
const SNAPSHOT = "give a snapshot, or describe the pool in full under nodePools in the config file";

export function* undecidedProblems(cluster: Cluster): Generator<Problem> {
  const { isBlind } = fleetOf(cluster);
  for (const workload of admittedWorkloads(cluster).filter(({ resource }) => resource.source === "manifest")) {
    const unmodelled = unmodelledIn(workload);
    const { at, why } = unmodelled ?? (isBlind || workload.inferred ? undefined : hiddenIn(workload)) ?? {};
    if (!at) continue;
    const extent = unmodelled?.isTotal ? "was not checked" : "was checked only in part";
    const help = unmodelled ? "try it on a cluster, and suppress this finding once it is known to work" : RENDER;
    yield {
      at,
      message: `the placement of ${nameOf(workload.resource)} ${extent}: ${why ?? ""}`,
      help,
      undecided: true,
    };
  }

  const doubts = placementsOf(cluster).flatMap(({ workload, scene, first, isSettled }) => {
    const isShown = workload.resource.source === "manifest" && !workload.inferred && !isSettled && !isBlind;
    if (!isShown || !first?.doubt || first.doubt.kind === "noVolume") return [];
    const pod = scene.pod(0);
    // Another rule reports the RuntimeClass that is missing, and with it the tolerations that it might bring.
    if (first.doubt.kind === "taints" && unseenRuntime(cluster, pod) && cluster.covers("RuntimeClass")) return [];
    const why = `on ${hostsPhrase([first.host])}, ${describe(first.doubt, first.host, pod)}`;
    return [{ pod, why, host: first.host, doubt: first.doubt }];
  });
  for (const [why, [{ pod, host, doubt }, ...rest]] of groupBy(doubts, (entry) => entry.why)) {
    const names = rest.map((entry) => nameOf(entry.pod.workload.resource));
    yield {
      ...subjectOf(cluster, doubt, host, pod),
      message: `cannot tell whether ${nameOf(pod.workload.resource)} fits: ${why}`,
      details: rest.length > 0 ? [`the same holds for ${count(rest.length, "more workload")}: ${listOf(names)}`] : [],
      related: seeAlso(host.pool?.at, `pool ${host.pool?.name ?? ""}`),
      key: "placement",
      undecided: true,
    };
  }
}

function unseenRuntime(cluster: Cluster, { spec: { runtimeClassName: name } }: Pod): boolean {
  return !!name && !isUnknown(name) && !cluster.get("RuntimeClass", undefined, name);
}

function subjectOf(cluster: Cluster, doubt: Rejection, host: Host, pod: Pod): Pick<Problem, "at" | "help"> {
  const { workload } = pod;
  if (doubt.kind === "taints" && unseenRuntime(cluster, pod)) {
    return {
      at: workload.at("runtimeClassName"),
      help: "give a snapshot that has this RuntimeClass, which may add tolerations",
    };
  }
  const help = host.pool ? SNAPSHOT : RENDER;
  if ("claim" in doubt) return { at: doubt.claim.at, help };
  switch (doubt.kind) {
    case "labels": {
      const requirement = unmetClauses(host, pod.nodeTerms)[0]?.[0];
      const at = requirement?.at.resource === workload.resource ? requirement.at : keyAt(workload.at());
      const meant = requirement && nearestSpelling(requirement.key, host.pool?.labelKeys ?? []);
      if (meant && !isWellKnown(requirement.key) && !host.pool?.labelKeys.includes(requirement.key)) {
        return { at, help: `did you mean ${meant}? If not, ${help}` };
      }
      return { at, help: requirement && [requirement.key, ...requirement.values].some(isUnknown) ? RENDER : help };
    }
    case "resources":
      return { at: sourceOf(pod, doubt.shortages[0]?.resource ?? "").at, help };
    case "nodeName":
      return { at: workload.at("nodeName"), help };
    case "affinity":
    case "antiAffinity":
      return { at: workload.at(...doubt.term.path, "topologyKey"), help };
    default:
      return { at: keyAt(workload.spec.tolerations ? workload.at("tolerations") : workload.at()), help };
  }
}
