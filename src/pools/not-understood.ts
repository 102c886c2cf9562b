// Finds things that make nodes but that no reader understands. With one of them, "fits nowhere" is not an error.
import type { Cluster } from "../cluster/cluster.ts";
import { fieldOf, labelsOf, type Resource } from "../kube/resource.ts";
import type { View, ViewDefinition } from "../model/store.ts";
import { poolNotUnderstood } from "./build.ts";
import type { NodePool } from "./pool.ts";

const FORMATS: readonly (readonly [format: string, types: RegExp])[] = [
  ["Cluster API", /^Machine(Pool|Set)\.cluster\.x-k8s\.io$/],
  ["GKE ComputeClass", /^ComputeClass\.cloud\.google\.com$/],
  ["OpenShift", /^(MachineSet\.machine|NodePool\.hypershift|MachinePool\.hive)\.openshift\.io$/],
  ["Config Connector", /^Container(NodePool|Cluster)\.container\.cnrm\.cloud\.google\.com$/],
  ["Crossplane", /^(NodeGroup|NodePool|FargateProfile|KubernetesClusterNodePool)\..+\.(upbound|crossplane)\.io$/],
  ["AWS Controllers for Kubernetes", /^(Nodegroup|FargateProfile)\.eks\.services\.k8s\.aws$/],
  ["Azure Service Operator", /^ManagedClustersAgentPool\.containerservice\.azure\.com$/],
  ["Gardener", /^Shoot\.core\.gardener\.cloud$/],
  ["Kubermatic", /^MachineDeployment\.cluster\.k8s\.io$/],
];

export function poolsNotUnderstood(cluster: Cluster): NodePool[] {
  const declared = cluster.types().flatMap((type) => {
    const [format] = FORMATS.find(([, types]) => types.test(type)) ?? [];
    if (format === undefined) return [];
    return cluster
      .all(type)
      .map((resource) => poolAt(resource, resource.name, format, `${format} declarations are not read`));
  });
  const [node] = cluster.snapshot?.objects.view(AUTO_CREATED).nodes ?? [];
  return node ? [...declared, poolAt(node, "auto-created", "GKE", AUTO_CREATION)] : declared;
}

export const AUTO_CREATION = "GKE creates pools to suit pending pods";

function poolAt(resource: Resource, name: string, format: string, why: string): NodePool {
  return poolNotUnderstood(name, format, fieldOf(resource, "metadata", "name"), why);
}

/** Autopilot names its nodes gk3-…, and pool auto-creation names its pools nap-…. */
class AutoCreatedNodes implements View {
  readonly nodes = new Set<Resource>();

  add(node: Resource): void {
    const labels = labelsOf(node);
    const isAutoCreated = node.name.startsWith("gk3-") || labels["cloud.google.com/gke-nodepool"]?.startsWith("nap-");
    if (isAutoCreated) this.nodes.add(node);
  }

  remove(node: Resource): void {
    this.nodes.delete(node);
  }
}

const AUTO_CREATED: ViewDefinition<AutoCreatedNodes> = { types: ["Node"], create: () => new AutoCreatedNodes() };
