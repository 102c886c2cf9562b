// What the placement rules' findings have in common.
import type { Cluster } from "../../cluster/cluster.ts";
import { groupBy, unique } from "../../util/collections.ts";
import { formatSelector } from "../../kube/selector.ts";
import { count, listOf } from "../../util/wording.ts";
import type { Workload } from "../../kube/workload.ts";
import type { Problem } from "../../model/problem.ts";
import { describe } from "../../scheduler/describe.ts";
import { nearest } from "../../scheduler/distance.ts";
import type { Host } from "../../scheduler/host.ts";
import { schedulerMessage, type Verdict } from "../../scheduler/judge.ts";
import type { Pod } from "../../scheduler/pod.ts";
import type { World } from "../../scheduler/world.ts";

const MOST_GROUPS = 8;

/** `node a`, `3 nodes (a, b and c)`. */
export function nodesPhrase(hosts: readonly Host[]): string {
  const names = listOf(hosts.map(({ name }) => name));
  return hosts.length === 1 ? `node ${names}` : `${hosts.length} nodes (${names})`;
}

/** `3 nodes and pool web`. */
export function hostsPhrase(hosts: readonly Host[]): string {
  const nodes = hosts.filter(({ node }) => node);
  const pools = [...new Set(hosts.flatMap(({ pool }) => pool?.name ?? []))];
  return [
    ...(nodes.length > 0 ? [nodes.length > 1 ? count(nodes.length, "node") : nodesPhrase(nodes)] : []),
    ...(pools.length > 0 ? [`${pools.length > 1 ? "pools" : "pool"} ${listOf(pools)}`] : []),
  ].join(" and ");
}

/** The nodes, grouped by why they refuse the pod, then the pools. */
export function reasonLines(verdicts: readonly Verdict[], pod: Pod, { fleet }: World): string[] {
  if (fleet.isBlind) return [];
  const reasonOf = ({ host, rejections: [first] }: Verdict): string => (first ? describe(first, host, pod) : "fits");
  const reasonsOf = (verdict: Verdict): string[] => {
    const sure = verdict.rejections.filter(({ unknown }) => !unknown);
    return sure.length > 1
      ? unique(sure.map((rejection) => describe(rejection, verdict.host, pod)))
      : [reasonOf(verdict)];
  };
  const byPool = groupBy(verdicts, ({ host }) => host.pool);
  const nodeLines = [...groupBy(byPool.get(undefined) ?? [], reasonOf)].map(
    ([reason, group]) => `${nodesPhrase(group.map(({ host }) => host))}: ${reason}`,
  );
  const poolReasons = [...byPool].flatMap(([pool, group]) => {
    const best = (isAdded: boolean): Verdict | undefined =>
      nearest(
        group.filter(({ host }) => !!host.offer === isAdded),
        pod,
      );
    const [added, offer] = [best(true), best(false)];
    const reasons = [...(offer ? reasonsOf(offer) : []), ...(added ? [`on its new nodes, ${reasonOf(added)}`] : [])];
    return pool ? [{ name: pool.name, reason: reasons.join("; ") }] : [];
  });
  const poolLines = [...groupBy(poolReasons, ({ reason }) => reason)].map(
    ([reason, group]) => `${group.length > 1 ? "pools" : "pool"} ${listOf(group.map(({ name }) => name))}: ${reason}`,
  );
  return [nodeLines, poolLines].flatMap((lines) =>
    lines.length > MOST_GROUPS
      ? [...lines.slice(0, MOST_GROUPS - 1), `and ${lines.length - MOST_GROUPS + 1} more reasons; explain lists them`]
      : lines,
  );
}

/** What the scheduler would say, if it is asked and every node was judged. */
export function quotedMessage(verdicts: readonly Verdict[], pod: Pod, { cluster, fleet }: World): string | undefined {
  const isAsked = pod.nodeName === undefined && pod.workload.controller !== "DaemonSet" && cluster.covers("Node");
  return isAsked && verdicts.length >= fleet.nodes.length ? schedulerMessage(verdicts) : undefined;
}

/** Why a workload's faults are at most warnings, as a clause. */
export function harmlessness({ idle, inferred, replicas }: Workload): string | undefined {
  return idle ? (replicas === 0 ? "it has no replicas" : "it is suspended or paused") : inferred;
}

/** The message and severity of a fault, which is a warning if there is a `but`. */
export function headline(cluster: Cluster, text: string, but?: string): Pick<Problem, "message" | "severity"> {
  const without = cluster.settings.without.map(formatSelector).join(" and ");
  const message = without === "" ? text : `without ${without}, ${text}`;
  return but === undefined ? { message } : { message: `${message}, but ${but}`, severity: "warning" };
}
