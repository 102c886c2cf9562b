import type { Cluster } from "../../cluster/cluster.ts";
import { rollingUpdateOf } from "../../cluster/replicas.ts";
import { groupBy, unique } from "../../util/collections.ts";
import { identityOf, nameOf } from "../../kube/identity.ts";
import { childOf } from "../../kube/resource.ts";
import { snippet } from "../../kube/snippet.ts";
import { listOf } from "../../util/wording.ts";
import type { Problem } from "../../model/problem.ts";
import { attachesToOneNode, canShareNode, maySeparate } from "../../scheduler/simulate/attachment.ts";
import type { Claim } from "../../scheduler/state/claims.ts";
import { inventoryOf } from "../../scheduler/state/node-inventory.ts";
import { ownPods } from "../../scheduler/state/ownership.ts";
import type { Placement } from "../../scheduler/simulate/placement.ts";
import type { Pod } from "../../scheduler/state/pod.ts";
import { isShortLived } from "../../scheduler/simulate/mitigations.ts";
import { BY_CLAIM } from "../../scheduler/state/assigned-pods.ts";
import { baselineOf } from "../../scheduler/simulate/workload-context.ts";
import type { Rule } from "../rule.ts";
import { seeAlso } from "../../scheduler/explain/blame/blame.ts";
import { deadlocksOf } from "./rollout-deadlock.ts";
import { fittingPlacements } from "./subjects.ts";
import { headline } from "../../scheduler/explain/wording.ts";

interface User {
  readonly placement: Placement;
  readonly claim: Claim;
}

const MOST_REPLICAS = 100;

export const volumeMultiAttach: Rule = {
  id: "volume-multi-attach",
  severity: "error",
  admission: "warn",
  dependsOnNodes: true,
  coverageFrom: "unschedulable",
  summary: "Pods that share a ReadWriteOnce volume must, or may, be on different nodes.",
  description:
    "The scheduler ignores ReadWriteOnce: it places the second pod, which then waits in ContainerCreating for a " +
    "disk that another node holds. It is an error if the pods cannot all be on one node, and a warning if they " +
    "need not be. The old and new pod of a rolling update count too.",
  *check(cluster) {
    const users = fittingPlacements(cluster)
      .filter(({ workload }) => !workload.idle)
      .flatMap((placement) => placement.context.pod(0).claims.map((claim) => ({ placement, claim })))
      .filter(({ claim }) => attachesToOneNode(cluster, claim));
    for (const group of groupBy(users, ({ claim }) => claim.key).values()) {
      const problem = sharing(cluster, group) ?? group.map((user) => updating(cluster, user)).find(Boolean);
      if (problem) yield problem;
    }
  },
};

function about({ claim }: User): Pick<Problem, "at" | "target" | "related" | "kubernetes"> {
  const volume = claim.binding.state === "bound" ? ` for volume "${claim.binding.volume.name}"` : "";
  return {
    at: claim.at,
    target: identityOf("PersistentVolumeClaim", claim.namespace, claim.name),
    related: seeAlso(childOf(claim.declaredAt, "spec", "accessModes", 0), "one node at a time"),
    kubernetes: `Multi-Attach error${volume}`,
  };
}

function sharing(cluster: Cluster, users: readonly [User, ...User[]]): Problem | undefined {
  const workloads = users.map(({ placement }) => placement.workload);
  const state = baselineOf(inventoryOf(cluster)).fork(workloads.flatMap((workload) => ownPods(cluster, workload)));
  const { claim } = users[0];
  const holder = state
    .find(BY_CLAIM, claim.key)
    .find((assignedPod) => !isShortLived(assignedPod) && state.nodeOf(assignedPod));
  const fixed = holder && state.nodeOf(holder);
  const podsOf = ({ placement: { context, outcome } }: User): Pod[] => {
    const pod = context.pod(0);
    // A companion that mounts the volume is really placed here.
    const affinityTargets = pod.affinityTargets?.filter(({ workload }) => !workloads.includes(workload));
    return new Array<Pod>(Math.min(outcome.wanted, MOST_REPLICAS)).fill({ ...pod, affinityTargets });
  };
  const pods = users.flatMap(podsOf).sort((a, b) => a.affinity.length - b.affinity.length);
  const daemon = users.find(({ placement }) => placement.workload.controller === "DaemonSet");
  const spansPool = daemon && !daemon.placement.first?.nodeInfo.node;
  if (pods.length + (holder ? 1 : 0) + (spansPool ? 1 : 0) < 2) return undefined;

  const mustPart =
    (daemon?.placement.outcome.assignedPods.length ?? 0) > 1 || (!spansPool && !canShareNode(pods, state, fixed));
  if (!mustPart && !spansPool && !maySeparate(pods, state, fixed)) return undefined;
  const subject =
    daemon ?? users.findLast(({ placement }) => placement.workload.resource.source === "manifest") ?? users[0];
  const names = [...workloads.map(({ resource }) => nameOf(resource)), ...(holder ? [`pod ${holder.name}`] : [])];
  const who = names.length > 1 ? listOf(unique(names)) : `the pods of ${listOf(names)}`;
  const text = `${who} share the ReadWriteOnce claim ${claim.name} and ${mustPart ? "cannot all be on one node" : "may land on different nodes"}`;
  const takeTurns = !holder && workloads.every(({ controller }) => controller === "Job" || controller === "CronJob");
  const but =
    mustPart && takeTurns ? "each gets its turn as the other ends" : workloads.find((w) => w.inferred)?.inferred;
  const anchor = holder ?? workloads.find((workload) => workload !== subject.placement.workload) ?? workloads[0];
  const term = {
    topologyKey: "kubernetes.io/hostname",
    labelSelector: { matchLabels: withoutRevision(anchor?.labels ?? {}) },
  };
  const together = { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
  const separate = "give each pod its own claim or use a ReadWriteMany volume";
  return {
    ...about(subject),
    severity: mustPart ? "error" : "warning",
    ...headline(cluster, text, but),
    label: fixed ? `it is attached to node ${fixed.name}` : "only one node can attach this volume",
    help: mustPart || daemon ? separate : `${separate}; or keep the pods on one node:\n${snippet(claim.at, together)}`,
  };
}

function withoutRevision(labels: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !/-hash$|controller-uid$/.test(key)));
}

function updating(cluster: Cluster, user: User): Problem | undefined {
  const { workload, context, outcome } = user.placement;
  const strategy = rollingUpdateOf(workload, outcome.wanted);
  if (workload.controller !== "Deployment" || strategy?.unavailable !== 0) return undefined;
  if (deadlocksOf(cluster).some(({ at }) => at.resource === workload.resource)) return undefined;
  if (!maySeparate([context.pod(0), context.pod(0)], context.withoutOwnPods)) return undefined;
  const text = `a rolling update of ${nameOf(workload.resource)} hangs if the new pod lands on another node than the old`;
  return {
    ...about(user),
    ...headline(cluster, text),
    severity: "warning",
    label: "the old pod holds this ReadWriteOnce volume until the new one is ready",
    help: `stop the old pod first:\n${snippet(strategy.at, { strategy: { type: "Recreate" } })}`,
    key: "rollout",
  };
}
