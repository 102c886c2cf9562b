// Placements as `explain` shows them.
import { referencesOf } from "../cluster/references/index.ts";
import { groupBy } from "../util/collections.ts";
import type { HostExplanation, PoolSummary, WorkloadExplanation } from "../model/explanation.ts";
import { poolsOf } from "../pools/index.ts";
import { standardKey } from "../pools/labels.ts";
import type { NodePool } from "../pools/pool.ts";
import { describe } from "./describe.ts";
import { nearest } from "./distance.ts";
import type { Filling } from "./fill.ts";
import { type Fleet, whyIncomplete } from "./fleet.ts";
import { schedulerMessage, type Verdict, verdictsOn } from "./judge.ts";
import type { Placement } from "./placement.ts";
import type { Pod } from "./pod.ts";
import { preemptionHost } from "./preemption.ts";
import { formatTaint } from "./taints.ts";
import { hiddenIn, unmodelledIn } from "./unmodelled.ts";

export function explainPlacement(placement: Placement): Omit<WorkloadExplanation, "resource"> {
  const { workload, scene, filling, first, replicas } = placement;
  const { fleet } = scene.empty;
  const pod = scene.pod(0);
  const verdicts = fleet.isBlind ? [] : verdictsOn(pod, scene.empty);
  const byPool = groupBy(verdicts, ({ host }) => host.pool);
  const isDaemon = workload.controller === "DaemonSet";
  const isRefusedByNodes = !fleet.isBlind && !first && fleet.cluster.covers("Node") && pod.nodeName === undefined;
  return {
    ...verdictOf(placement),
    replicas: isDaemon ? filling.wanted : replicas.count,
    placed: isDaemon ? filling.placed : Math.min(filling.placed, replicas.count),
    nodes: (byPool.get(undefined) ?? []).map((verdict) => explainHost(verdict.host.name, verdict, pod)),
    pools: (fleet.isBlind ? poolsOf(fleet.cluster) : fleet.pools).map((pool) =>
      explainPool(pool, byPool.get(pool), pod),
    ),
    ...(isRefusedByNodes && { kubernetes: schedulerMessage(verdicts) }),
  };
}

function verdictOf({ workload, scene, first, filling }: Placement): Pick<WorkloadExplanation, "verdict" | "note"> {
  const { fleet, cluster } = scene.empty;
  const pod = scene.pod(0);
  const unknown = (note: string): ReturnType<typeof verdictOf> => ({ verdict: "unknown", note });
  const unmodelled = unmodelledIn(workload) ?? hiddenIn(workload);
  if (unmodelled && (unmodelled.isTotal || first)) return unknown(unmodelled.why);
  if (!first) {
    const host = preemptionHost(pod, scene.empty);
    if (host) return { verdict: "schedulable", note: `by preempting pods of lower priority, as on ${host.name}` };
    const gap = whyIncomplete(fleet);
    if (gap !== undefined) return unknown(gap);
    return { verdict: "unschedulable", ...(fleet.isBlind && { note: "it would fit no node of any cluster" }) };
  }
  if (fleet.isBlind) return unknown("there is no snapshot of nodes and no node pool that is understood");
  if (first.doubt) return unknown(describe(first.doubt, first.host, pod));
  const absent = referencesOf(workload).find(({ use, target }) => use === "claim" && !cluster.find(target));
  return absent
    ? unknown(`claim ${absent.target.name} is not in the input`)
    : { verdict: "schedulable", ...shortfallOf(filling) };
}

function shortfallOf({ stuck, world, unfit }: Filling): Pick<WorkloadExplanation, "note"> {
  const { host, rejections: [reason] = [] } = (stuck && nearest(verdictsOn(stuck, world, unfit), stuck)) ?? {};
  if (!stuck || !host || !reason) return {};
  const where = host.pool ? `pool ${host.pool.name}` : `node ${host.name}`;
  return { note: `but not every replica: on ${where}, ${describe(reason, host, stuck)}` };
}

function explainHost(name: string, { host, rejections: [first] }: Verdict, pod: Pod): HostExplanation {
  if (!first) return { name, fits: true, reasons: [] };
  const detail = describe(first, host, pod);
  return { name, fits: false, reasons: first.reasons, detail, ...(first.unknown && { undecided: true }) };
}

function explainPool(
  { name, notUnderstood }: NodePool,
  verdicts: readonly Verdict[] | undefined,
  pod: Pod,
): HostExplanation {
  const best = verdicts && nearest(verdicts, pod);
  if (best) return explainHost(name, best, pod);
  const detail = notUnderstood ?? "taken away by --without";
  return { name, fits: false, reasons: [detail], detail, ...(notUnderstood !== undefined && { undecided: true }) };
}

export function summarizePool(fleet: Fleet, pool: NodePool): PoolSummary {
  const { name, format, at, maxNodes, notUnderstood } = pool;
  const { file, line } = at.origin.locate(at.path, at.part);
  const names = (variants: NodePool["zones"]): string[] => variants.map((v) => v.name).filter((text) => text !== "");
  const keys = pool.labelKeys.filter((key) => standardKey(key) === key || !pool.labelKeys.includes(standardKey(key)));
  return {
    name,
    format,
    file,
    line,
    labels: Object.fromEntries(keys.map((key) => [key, pool.label(key)?.values ?? []])),
    taints: pool.taints.map(formatTaint),
    zones: names(pool.zones),
    machines: names(pool.machines),
    ...(maxNodes !== Infinity && { maxNodes }),
    nodes: fleet.nodesOf(pool).map((host) => host.name),
    ...(notUnderstood !== undefined && { notUnderstood }),
  };
}
