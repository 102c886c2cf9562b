// Keeps an index of the snapshot's pods that take up room on a node.
import type { PodSpec } from "../../kube/api.ts";
import { amountOf } from "../../kube/quantity.ts";
import { addAmounts, type Amounts, soleRequests } from "../../kube/requests.ts";
import { is, labelsOf, type Resource, type ResourceOf } from "../../kube/resource.ts";
import type { Labels } from "../../kube/selector.ts";
import type { View, ViewDefinition } from "../../model/store.ts";
import { affinityTerms, type PodTerm } from "./pod-terms.ts";
import { requestsOf } from "./pod.ts";
import { AssignedPodSet } from "./assigned-pod-set.ts";
import { BY_NODE, type AssignedPod } from "./assigned-pods.ts";

const NO_TERMS: readonly PodTerm[] = [];

/** Most running pods are never looked at, so their parts are worked out on demand. */
class RunningPod implements AssignedPod {
  readonly namespace: string;
  readonly name: string;
  readonly labels: Labels;
  private terms: PodTerm[] | undefined;

  constructor(
    readonly resource: ResourceOf<"Pod">,
    readonly spec: PodSpec,
    readonly nodeName: string,
  ) {
    this.namespace = resource.namespace ?? "default";
    this.name = resource.name;
    this.labels = labelsOf(resource);
  }

  get requests(): Amounts {
    return requestsOf(this.spec, this.resource.body.status);
  }

  addRequestsTo(total: Map<string, number>): void {
    const sole = soleRequests(this.spec, this.resource.body.status);
    if (!sole) {
      addAmounts(total, this.requests);
      return;
    }
    for (const resource in sole) {
      const amount = amountOf(resource, sole[resource] ?? 0) ?? 0;
      if (amount > 0 && resource !== "pods") total.set(resource, (total.get(resource) ?? 0) + amount);
    }
    total.set("pods", (total.get("pods") ?? 0) + 1);
  }

  get antiAffinity(): readonly PodTerm[] {
    return this.spec.affinity ? (this.terms ??= affinityTerms(this, this.spec, "podAntiAffinity")) : NO_TERMS;
  }

  get claimKeys(): string[] {
    return (this.spec.volumes ?? []).flatMap(({ name = "", persistentVolumeClaim, ephemeral }) => {
      const claim = ephemeral ? `${this.name}-${name}` : persistentVolumeClaim?.claimName;
      return claim === undefined ? [] : [`${this.namespace}/${claim}`];
    });
  }
}

class RunningPods implements View {
  readonly assignedPods = new AssignedPodSet();

  add(resource: Resource): void {
    if (!is(resource, "Pod")) return;
    const { spec, status } = resource.body;
    if (!spec?.nodeName || status?.phase === "Succeeded" || status?.phase === "Failed") return;
    this.assignedPods.add(new RunningPod(resource, spec, spec.nodeName));
  }

  remove(resource: Resource): void {
    const assignedPod = is(resource, "Pod") && this.assignedPodOf(resource);
    if (assignedPod) this.assignedPods.delete(assignedPod);
  }

  assignedPodOf(pod: ResourceOf<"Pod">): AssignedPod | undefined {
    return [...this.assignedPods.find(BY_NODE, pod.body.spec?.nodeName ?? "")].find(({ resource }) => resource === pod);
  }
}

export const RUNNING_PODS: ViewDefinition<RunningPods> = { types: ["Pod"], create: () => new RunningPods() };
