import type { Cluster } from "../../cluster/cluster.ts";
import { getOrCreate, groupBy } from "../../util/collections.ts";
import { nameOf } from "../../kube/identity.ts";
import { labelsOf } from "../../kube/resource.ts";
import { snippet } from "../../kube/snippet.ts";
import { isUnknown } from "../../kube/unknown.ts";
import type { Problem } from "../../model/problem.ts";
import { isWellKnown } from "../../pools/labels.ts";
import type { NodePool, PoolTaint } from "../../pools/pool.ts";
import { isExtendedResource } from "../../pools/sizes.ts";
import { type NodeInventory, inventoryOf } from "../../scheduler/state/node-inventory.ts";
import type { NodeInfo } from "../../scheduler/state/node-info.ts";
import { type Eligible, eligibleFor } from "../../scheduler/filters/run-filters.ts";
import { formatTaint, isTransient, repels, tolerates } from "../../scheduler/state/taints.ts";
import type { Rule } from "../rule.ts";
import { seeAlso } from "../../scheduler/explain/blame/blame.ts";
import { placementsOf } from "./subjects.ts";
import { nodesAndPoolsPhrase, nodesPhrase } from "../../scheduler/explain/wording.ts";

export const poolNotIsolated: Rule = {
  id: "pool-not-isolated",
  severity: "note",
  admission: "warn",
  dependsOnNodes: true,
  coverageFrom: "unschedulable",
  summary: "A dedicated pool does not keep its workloads in, or others out.",
  description:
    "A dedicated pool needs both halves: a taint keeps other pods off, and a selector keeps its own pods on. This " +
    "finds a workload that tolerates the taint and is not pinned, a pool marked dedicated that has no taint, and a " +
    "node that has lost its pool's taint.",
  *check(cluster) {
    const inventory = inventoryOf(cluster);
    for (const pool of inventory.pools) yield* openPool(pool, inventory);
    yield* unpinned(cluster, inventory);
  },
};

function* openPool(pool: NodePool, inventory: NodeInventory): Generator<Problem> {
  const taints = pool.taints.filter(repels);
  if (pool.dedicated && taints.length === 0 && !pool.taintsUnknown) {
    yield {
      at: pool.at,
      message: `pool ${pool.name} is dedicated and has no taint, so any pod can land on it`,
      label: "a selector brings its own pods here, and keeps nobody out",
      help: `taint its nodes, tolerate the taint in its workloads, and declare it here:\ntaints: ["dedicated=${pool.name}:NoSchedule"]`,
      key: pool.name,
    };
  }
  for (const taint of taints.filter(({ at, value }) => at && !isUnknown(value))) {
    const open = inventory.nodesOf(pool).filter((nodeInfo) => !nodeInfo.taints.some(({ key }) => key === taint.key));
    if (open.length === 0) continue;
    const names = open.slice(0, 20).map(({ name }) => name);
    yield {
      at: taint.at ?? pool.at,
      message: `${nodesPhrase(open)} of pool ${pool.name} ${open.length > 1 ? "lack" : "lacks"} the taint ${formatTaint(taint)}, so any pod can land there`,
      label: "the pool declares it",
      help: `put it back, or replace the nodes:\nkubectl taint node ${names.join(" ")} ${formatTaint(taint)}`,
      key: `${pool.name} ${taint.key ?? ""}`,
    };
  }
}

/** Pods tolerate these to be allowed on such nodes, not to be sent there. */
const PERMISSIVE =
  /^node-role\.|^CriticalAddonsOnly$|^kubernetes\.io\/|spot|preemptible|scalesetpriority|capacity-?type/i;

function* unpinned(cluster: Cluster, inventory: NodeInventory): Generator<Problem> {
  const reserves = (nodeInfo: NodeInfo, taint: PoolTaint): boolean =>
    !isTransient(taint) && (inventory.poolOf(nodeInfo)?.dedicated ?? !PERMISSIVE.test(taint.key ?? ""));
  const splits = new Map<Eligible, Map<boolean, NodeInfo[]>>();
  for (const { workload, context, first } of placementsOf(cluster)) {
    const written = workload.spec.tolerations ?? [];
    if (!first || written.length === 0 || workload.controller === "DaemonSet") continue;
    const pod = context.pod(0);
    const isPinnedOtherwise = [...pod.requests.keys()].some(isExtendedResource) || pod.affinity.length > 0;
    if (isPinnedOtherwise || workload.resource.source === "snapshot" || workload.partial) continue;
    const eligible = eligibleFor(pod, context.withoutOwnPods);
    const split = getOrCreate(splits, eligible, () => {
      const nodeInfos = [...eligible.templates, ...eligible.nodes].filter(
        (nodeInfo) => !eligible.doubtful.has(nodeInfo),
      );
      // A node that has lost its pool's taint is still that pool's.
      const taintsOf = (nodeInfo: NodeInfo): readonly PoolTaint[] => [
        ...nodeInfo.taints,
        ...(inventory.poolOf(nodeInfo)?.taints.filter(repels) ?? []),
      ];
      return groupBy(nodeInfos, (nodeInfo) => taintsOf(nodeInfo).some((taint) => reserves(nodeInfo, taint)));
    });
    const [reserved = [], general] = [split.get(true), split.get(false)];
    if (!general) continue;
    for (const [i, toleration] of written.entries()) {
      const isMeant = (nodeInfo: NodeInfo, taint: PoolTaint): boolean =>
        reserves(nodeInfo, taint) && tolerates([toleration], taint) === "yes";
      const nodeInfos = toleration.key
        ? reserved.filter((nodeInfo) => nodeInfo.taints.some((taint) => isMeant(nodeInfo, taint)))
        : [];
      const [nodeInfo] = nodeInfos;
      const taint = nodeInfo?.taints.find((candidate) => isMeant(nodeInfo, candidate));
      if (!nodeInfo || !taint) continue;
      const at = workload.at("tolerations", i);
      const selector = distinguishingLabel(nodeInfos, general);
      const where = nodeInfo.pool ? `pool ${nodeInfo.pool.name}` : nodesPhrase(nodeInfos);
      yield {
        at,
        message: `${nameOf(workload.resource)} tolerates the taint of ${where} and is not pinned there`,
        label: `it can also land on ${nodesAndPoolsPhrase(general)}`,
        help: selector
          ? `a toleration only permits; to send it there, add:\n${snippet(at, { nodeSelector: selector })}`
          : "a toleration only permits; to send it there, give those nodes a label and select it",
        related: seeAlso(taint.at, `the taint of ${where}`),
        key: taint.key,
      };
      break;
    }
  }
}

function distinguishingLabel(
  nodeInfos: readonly NodeInfo[],
  others: readonly NodeInfo[],
): Record<string, string> | undefined {
  const [{ node, pool } = {}] = nodeInfos;
  const valueOn = (nodeInfo: NodeInfo | undefined, key: string): string | undefined =>
    nodeInfo?.label(key)?.values?.join();
  const key = (node ? Object.keys(labelsOf(node)) : (pool?.labelKeys ?? [])).find((candidate) => {
    const value = valueOn(nodeInfos[0], candidate);
    if (value === undefined || value.includes(",") || isUnknown(value) || isWellKnown(candidate)) return false;
    return (
      nodeInfos.every((nodeInfo) => valueOn(nodeInfo, candidate) === value) &&
      others.every((nodeInfo) => valueOn(nodeInfo, candidate) !== value)
    );
  });
  return key === undefined ? undefined : { [key]: valueOn(nodeInfos[0], key) ?? "" };
}
