import type { Node } from "../kube/api.ts";
import { own } from "../util/json.ts";
import { labelsOf, type Resource } from "../kube/resource.ts";
import { mayEqual } from "../kube/unknown.ts";

export interface ManagedGroup {
  readonly name: string;
  /** The key of the label that holds the name. */
  readonly label: string;
}

/** A node can have several of these, as a Karpenter node on AKS does. The most specific comes first. */
const GROUP_LABELS = [
  "karpenter.sh/nodepool",
  "karpenter.sh/provisioner-name",
  "eks.amazonaws.com/nodegroup",
  "alpha.eksctl.io/nodegroup-name",
  "cloud.google.com/gke-nodepool",
  "kubernetes.azure.com/agentpool",
  "agentpool",
  "kops.k8s.io/instancegroup",
  "doks.digitalocean.com/node-pool",
  "lke.linode.com/pool-id",
  "k8s.scaleway.com/pool-name",
  "vke.vultr.com/node-pool",
  "hcloud/node-group",
  "worker.gardener.cloud/pool",
  "ibm-cloud.kubernetes.io/worker-pool-name",
  "alibabacloud.com/nodepool-id",
  "hypershift.openshift.io/nodePool",
  "magnum.openstack.org/nodegroup",
];

/** The managed node group or autoscaled pool that a node's labels show it to be in. */
export function managedGroupOf(node: Resource<Node>): ManagedGroup | undefined {
  const labels = labelsOf(node);
  for (const label of GROUP_LABELS) {
    const name = own(labels, label);
    if (name !== undefined) return { name, label };
  }
  return undefined;
}

/** Returns a test for the nodes on which one of these labels holds the name. The name may contain a placeholder. */
export function namedBy(name: string, ...keys: string[]): (node: Resource<Node>) => boolean {
  return (node) =>
    keys.some((key) => {
      const value = own(labelsOf(node), key);
      return value !== undefined && mayEqual(name, value);
    });
}
