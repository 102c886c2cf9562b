// The one analysis behind every applier: does a need that is not met in time fail, deadlock or heal?
import type { Cluster } from "../cluster/cluster.ts";
import { nameOf } from "../kube/identity.ts";
import { memoize } from "../util/memoize.ts";
import { bindingOf } from "./binding.ts";
import { type Need, needsOf } from "./needs.ts";
import type { Edge, Gate, Reason, Send } from "./plan.ts";
import { type Relation, type Schedule, scheduleOf } from "./schedule.ts";
import { type Arrival, type Arrivals, arrivalsOf } from "./arrivals.ts";
import { type Wait, WaitGraph } from "./waits.ts";

/** A need, with the arrival that comes nearest to meeting it in time. */
export interface Link {
  readonly need: Need;
  readonly arrivals: Arrivals;
  readonly arrival: Arrival;
  readonly relation: Relation;
  readonly gate: Gate | undefined;
}

export type OrderViolation =
  | { readonly outcome: "fails" | "races" | "heals"; readonly link: Link }
  | { readonly outcome: "deadlocks"; readonly link: Link; readonly chain: readonly Reason[] }
  /** It is there in time, and then the applier takes it away. */
  | { readonly outcome: "deleted"; readonly link: Link; readonly reason: Reason }
  | { readonly outcome: "unsent"; readonly need: Need; readonly reason: Reason };

export interface Analysis {
  readonly violations: readonly OrderViolation[];
  /** Each cycle of dependsOn, from one of its entries on. */
  readonly cycles: readonly (readonly Reason[])[];
  /** Needs for which a Terraform plan shows no order, though there may be one. */
  readonly undecided: readonly Need[];
}

interface Deadlocks {
  readonly cycles: Reason[][];
  readonly chains: Map<Link, Reason[]>;
}

const PREFERENCE: readonly Relation[] = ["before", "together", "unordered", "after"];

const isLate = ({ relation }: Link): boolean => relation === "after" || relation === "unordered";

export const analyseOrder = memoize((cluster: Cluster): Analysis => {
  const schedule = scheduleOf(cluster);
  const violations: OrderViolation[] = [];
  const links: Link[] = [];
  const canDeadlock = schedule.steps.some(({ plan, sends }) => plan.declaration ?? sends.some(({ wait }) => wait));

  function consider(need: Need, arrivals: Arrivals | undefined): void {
    if (!arrivals) return;
    const link = linkOf(schedule, need, arrivals);
    const reason = link ? deletionBefore(link) : arrivals.unsent;
    if (reason) violations.push(link ? { outcome: "deleted", link, reason } : { outcome: "unsent", need, reason });
    else if (link && failsOutright(link)) violations.push({ outcome: "fails", link });
    else if (link && (canDeadlock || isLate(link))) links.push(link);
  }
  for (const { sends } of schedule.steps) {
    for (const send of sends) {
      for (const need of needsOf(cluster, send)) {
        if (canDeadlock || !isPlainlyInTime(cluster, schedule, need)) consider(need, arrivalsOf(cluster, need));
      }
      const binding = bindingOf(cluster, send);
      if (binding) consider(binding.need, binding.arrivals);
    }
  }

  const { cycles, chains } = canDeadlock
    ? findDeadlocks(schedule, links)
    : { cycles: [], chains: new Map<Link, Reason[]>() };
  const undecided: Need[] = [];
  for (const link of links.filter(isLate)) {
    const chain = chains.get(link);
    const { consumer, blocks } = link.need;
    if (chain) violations.push({ outcome: "deadlocks", link, chain });
    else if (!isWorthReporting(link)) continue;
    else if (link.relation === "unordered" && consumer.step.plan.steps.some(({ options }) => options.mayLackEdges))
      undecided.push(link.need);
    else
      violations.push({
        outcome: blocks === "creation" && !consumer.step.plan.behaviour.retries ? "races" : "heals",
        link,
      });
  }
  return { violations, cycles, undecided };
});

/** The usual case, which needs no search for arrivals: its manifest is sent earlier in the same step, and stays. */
function isPlainlyInTime(cluster: Cluster, schedule: Schedule, { consumer, target, blocks }: Need): boolean {
  const manifest = blocks === "readiness" ? cluster.manifests.find(target) : undefined;
  const send = manifest && schedule.sendsOf(manifest)[0];
  return send?.step === consumer.step && send.index <= consumer.index && !send.deletion;
}

function linkOf(schedule: Schedule, need: Need, arrivals: Arrivals): Link | undefined {
  const { consumer, target, blocks } = need;
  const gate = blocks === "creation" ? consumer.step.plan.behaviour.gate?.(consumer, target) : undefined;
  const position = gate ? { step: gate.step, index: -1 } : consumer;
  let best: Link | undefined;
  const rank = (link: Link): number =>
    PREFERENCE.indexOf(link.relation) + (deletionBefore(link) ? PREFERENCE.length : 0);
  for (const arrival of arrivals.any) {
    const link = { need, arrivals, arrival, gate, relation: schedule.relation(arrival.send, position) };
    if (!best || rank(link) < rank(best)) best = link;
  }
  return best;
}

function deletionBefore({
  need: { consumer, workload, target },
  arrival: { send },
  relation,
  arrivals,
}: Link): Reason | undefined {
  const { deletion, step } = send;
  if (!deletion || relation !== "before" || arrivals.doubt !== undefined || consumer.resource === target)
    return undefined;
  const isSameRun = consumer.step.plan === step.plan;
  if (deletion.phase !== undefined)
    return isSameRun && consumer.step.options.phase === deletion.phase ? undefined : deletion;
  const isDoneByThen = isSameRun && (!workload || workload.controller === "Job" || workload.controller === "Pod");
  return isDoneByThen ? undefined : deletion;
}

/** Only a retry of another install's object can succeed. */
function failsOutright({ need: { consumer, blocks }, arrival, relation }: Link): boolean {
  const { plan } = consumer.step;
  return blocks === "creation" && relation === "after" && (arrival.send.step.plan === plan || !plan.behaviour.retries);
}

/** A late arrival that heals is reported only where the author has a way to order the two. */
function isWorthReporting({ need, arrivals, arrival, relation }: Link): boolean {
  if (need.isQuiet || (need.doubt ?? arrivals.doubt) !== undefined) return false;
  const [mine, theirs] = [need.consumer.step, arrival.send.step];
  // A producer's object takes a moment to appear however the two are sorted.
  if (mine === theirs) return !arrival.isProducer || !!mine.plan.behaviour.followsFiles;
  if (relation === "after" || mine.plan === theirs.plan) return true;
  if (!mine.plan.declaration || !theirs.plan.declaration) return false;
  const isFlux = ({ plan }: Send["step"]): boolean => !!plan.declaration?.type.endsWith(".fluxcd.io");
  return need.blocks === "creation" || (isFlux(mine) && isFlux(theirs));
}

function findDeadlocks(schedule: Schedule, links: readonly Link[]): Deadlocks {
  // Cycles in the declared order come first, so that they are not blamed on a need that merely lies along them.
  const declared = new WaitGraph(schedule.steps);
  declared.run();
  const cycles = new Map<Edge, Reason[]>();
  for (const [edge, wait] of declared.dependencies) {
    const cycle = declared.cycleThrough(wait);
    if (!cycle) continue;
    cycles.set(edge, cycle);
    declared.settle([wait]);
  }
  const graph = new WaitGraph(schedule.steps, new Set(cycles.keys()));
  return { cycles: [...cycles.values()], chains: needCycles(graph, links) };
}

function needCycles(graph: WaitGraph, links: readonly Link[]): Map<Link, Reason[]> {
  const waits = new Map<Link, Wait>();
  for (const link of links) {
    const { need, arrivals, arrival, gate } = link;
    const waiter = gate ? graph.span(gate.step)[0] : graph.span(need.consumer)[need.blocks === "creation" ? 0 : 1];
    const any = (isLate(link) ? arrivals.any : [arrival]).map(
      ({ send, isProducer }) => graph.span(send)[isProducer ? 1 : 0],
    );
    if (!any.includes(waiter))
      waits.set(
        link,
        graph.add(waiter, any, () => ({ text: describeNeed(link) })),
      );
  }
  graph.run();
  const chains = new Map<Link, Reason[]>();
  // A cycle is blamed on a reversed need before an unordered one, and is only as sure as its least sure need.
  const weight = ({ need, arrivals, relation }: Link): number =>
    ((need.doubt ?? arrivals.doubt) ? 0 : 2) + (relation === "after" ? 0 : 4);
  for (const [link, wait] of [...waits].filter(([it]) => isLate(it)).sort(([a], [b]) => weight(a) - weight(b))) {
    const chain = graph.cycleThrough(wait);
    if (!chain) continue;
    chains.set(link, chain);
    graph.settle([wait]);
  }
  return chains;
}

function describeNeed({ need: { consumer, target }, arrival: { send } }: Link): string {
  if (consumer.resource === target)
    return `${nameOf(target)} is bound only once a pod uses it, and that pod is of ${nameOf(send.resource)}`;
  const isDirect = send.resource.type === target.type;
  return `${nameOf(consumer.resource)} needs ${nameOf(target)}${isDirect ? "" : `, which comes from ${nameOf(send.resource)}`}`;
}
