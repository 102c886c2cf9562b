// The DaemonSet pods that a new node gets before any other.
import type { Cluster } from "../cluster/cluster.ts";
import { getOrCreate } from "../util/collections.ts";
import { memoize } from "../util/memoize.ts";
import type { Amounts } from "../kube/requests.ts";
import { type Answer, every } from "../kube/unknown.ts";
import { builtInWorkload } from "../kube/workload.ts";
import type { Fleet } from "./fleet.ts";
import type { Host } from "./host.ts";
import { matchesTerms } from "./node-terms.ts";
import { ownNodeTerms, type Pod, podOf } from "./pod.ts";
import { totalOf } from "./residents.ts";
import { tolerates } from "./taints.ts";

interface Daemons {
  readonly pods: readonly Pod[];
  readonly requests: Amounts;
}

/** Whether the DaemonSet controller makes a pod for this host. */
export function wantsDaemon(host: Host, pod: Pod): Answer {
  if (pod.nodeName !== undefined && pod.nodeName !== host.name) return "no";
  const answers: Answer[] = [
    matchesTerms(host, ownNodeTerms(pod.workload)),
    every(host.taints, (taint) => tolerates(pod.tolerations, taint)),
    host.pool?.admits?.(pod.workload).answer ?? "yes",
  ];
  return every(answers, (value) => value);
}

/** A label that the pool leaves to the pod's choice is chosen by another pod, not by a DaemonSet's. */
export function surelyRunsOn(offer: Host, daemon: Pod): boolean {
  return (
    wantsDaemon(offer, daemon) === "yes" &&
    daemon.nodeTerms.some((term) => term.every(([{ key }]) => (offer.label(key) ?? { values: [] }).values))
  );
}

const daemonPods = memoize((cluster: Cluster): Pod[] =>
  cluster
    .all("DaemonSet")
    .flatMap((resource) => builtInWorkload(resource) ?? [])
    .map((workload) => podOf(cluster, workload)),
);

const NONE: Daemons = { pods: [], requests: new Map() };
const byOffer = memoize<Fleet, Map<Host, Daemons>>(() => new Map());

/** Those that `pod` would find on a node that does not exist yet. Only those count that surely run there. */
export function daemonsBefore(pod: Pod, host: Host, fleet: Fleet): Daemons {
  if (host.node || fleet.isBlind || pod.workload.controller === "DaemonSet") return NONE;
  const offer = host.offer ?? host;
  return getOrCreate(byOffer(fleet), offer, () => {
    const pods = daemonPods(fleet.cluster).filter((daemon) => surelyRunsOn(offer, daemon));
    return { pods, requests: totalOf(pods) };
  });
}
