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
import { type Fleet, fleetOf } from "../../scheduler/fleet.ts";
import type { Host } from "../../scheduler/host.ts";
import { type Eligible, eligibleFor } from "../../scheduler/judge.ts";
import { formatTaint, isTransient, repels, tolerates } from "../../scheduler/taints.ts";
import type { Rule } from "../rule.ts";
import { seeAlso } from "./blame/blame.ts";
import { placementsOf } from "./subjects.ts";
import { hostsPhrase, nodesPhrase } from "./wording.ts";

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
    const fleet = fleetOf(cluster);
    for (const pool of fleet.pools) yield* openPool(pool, fleet);
    yield* unpinned(cluster, fleet);
  },
};

function* openPool(pool: NodePool, fleet: Fleet): Generator<Problem> {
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
    const open = fleet.nodesOf(pool).filter((host) => !host.taints.some(({ key }) => key === taint.key));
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

function* unpinned(cluster: Cluster, fleet: Fleet): Generator<Problem> {
  const reserves = (host: Host, taint: PoolTaint): boolean =>
    !isTransient(taint) && (fleet.poolOf(host)?.dedicated ?? !PERMISSIVE.test(taint.key ?? ""));
  const splits = new Map<Eligible, Map<boolean, Host[]>>();
  for (const { workload, scene, first } of placementsOf(cluster)) {
    const written = workload.spec.tolerations ?? [];
    if (!first || written.length === 0 || workload.controller === "DaemonSet") continue;
    const pod = scene.pod(0);
    const isPinnedOtherwise = [...pod.requests.keys()].some(isExtendedResource) || pod.affinity.length > 0;
    if (isPinnedOtherwise || workload.resource.source === "snapshot" || workload.partial) continue;
    const eligible = eligibleFor(pod, scene.empty);
    const split = getOrCreate(splits, eligible, () => {
      const hosts = [...eligible.offers, ...eligible.nodes].filter((host) => !eligible.doubtful.has(host));
      // A node that has lost its pool's taint is still that pool's.
      const taintsOf = (host: Host): readonly PoolTaint[] => [
        ...host.taints,
        ...(fleet.poolOf(host)?.taints.filter(repels) ?? []),
      ];
      return groupBy(hosts, (host) => taintsOf(host).some((taint) => reserves(host, taint)));
    });
    const [reserved = [], general] = [split.get(true), split.get(false)];
    if (!general) continue;
    for (const [i, toleration] of written.entries()) {
      const isMeant = (host: Host, taint: PoolTaint): boolean =>
        reserves(host, taint) && tolerates([toleration], taint) === "yes";
      const hosts = toleration.key ? reserved.filter((host) => host.taints.some((taint) => isMeant(host, taint))) : [];
      const [host] = hosts;
      const taint = host?.taints.find((candidate) => isMeant(host, candidate));
      if (!host || !taint) continue;
      const at = workload.at("tolerations", i);
      const selector = distinguishingLabel(hosts, general);
      const where = host.pool ? `pool ${host.pool.name}` : nodesPhrase(hosts);
      yield {
        at,
        message: `${nameOf(workload.resource)} tolerates the taint of ${where} and is not pinned there`,
        label: `it can also land on ${hostsPhrase(general)}`,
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

function distinguishingLabel(hosts: readonly Host[], others: readonly Host[]): Record<string, string> | undefined {
  const [{ node, pool } = {}] = hosts;
  const valueOn = (host: Host | undefined, key: string): string | undefined => host?.label(key)?.values?.join();
  const key = (node ? Object.keys(labelsOf(node)) : (pool?.labelKeys ?? [])).find((candidate) => {
    const value = valueOn(hosts[0], candidate);
    if (value === undefined || value.includes(",") || isUnknown(value) || isWellKnown(candidate)) return false;
    return (
      hosts.every((host) => valueOn(host, candidate) === value) &&
      others.every((host) => valueOn(host, candidate) !== value)
    );
  });
  return key === undefined ? undefined : { [key]: valueOn(hosts[0], key) ?? "" };
}
