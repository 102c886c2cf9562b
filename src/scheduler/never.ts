import type { Cluster } from "../cluster/cluster.ts";
import type { Workload } from "../kube/workload.ts";
import { type Fleet, fleetOf, presumedFleetOf, whyIncomplete } from "./fleet.ts";
import { capacityOf, type Host } from "./host.ts";
import { eligibleFor } from "./judge.ts";
import { type Pod, podOf } from "./pod.ts";
import { CORDON, isTransient, tolerationFor } from "./taints.ts";
import { unmodelledIn } from "./unmodelled.ts";
import { World } from "./world.ts";

/** The pod as if every node were healthy and open. */
export function ignoringSickness(pod: Pod, { nodes }: Fleet): Pod {
  const passing = [CORDON, ...nodes.flatMap(({ taints }) => taints.filter(isTransient))];
  const distinct = new Map(passing.map((taint) => [taint.key, tolerationFor({ key: taint.key })]));
  return { ...pod, tolerations: [...pod.tolerations, ...distinct.values()] };
}

/**
 * Whether no node or pool can ever take the workload's pod, by labels, lasting taints or sheer size. A cluster that
 * is only full or sick gives false, and so does anything that cannot be decided.
 */
export function canNeverFit(cluster: Cluster, workload: Workload): boolean {
  const fleet = presumedFleetOf(cluster) ?? fleetOf(cluster);
  const isEmpty = fleet.nodes.length + fleet.offers.length === 0;
  if (isEmpty || unmodelledIn(workload)?.isTotal || whyIncomplete(fleet)) return false;
  const pod = ignoringSickness(podOf(cluster, workload), fleet);
  const { nodes, offers } = eligibleFor(pod, World.of(fleet));
  // A node lists a device, with none to allocate, while its plugin is down.
  const mayHave = (host: Host, resource: string, amount: number): boolean =>
    amount <= capacityOf(host, resource) || (resource.includes("/") && host.size?.amounts.get(resource) === 0);
  return ![...nodes, ...offers].some((host) => [...pod.requests].every((request) => mayHave(host, ...request)));
}
