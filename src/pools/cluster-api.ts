// Reads Cluster API's MachineDeployments whose nodes join with kubeadm.
import { Cluster } from "../cluster/cluster.ts";
import { annotationOf, fieldOf, type Resource } from "../kube/resource.ts";
import { poolFrom, poolNotUnderstood } from "./build.ts";
import { Declared, nodeCount } from "./declared.ts";
import { labelsFrom, labelsFromFlag } from "./labels.ts";
import type { NodePool, PoolTaint } from "./pool.ts";
import { amountsFrom } from "./sizes.ts";
import { taintFrom, taintsFrom } from "./taints.ts";

const AUTOSCALER = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-";
const CAPACITY = "capacity.cluster-autoscaler.kubernetes.io/";

/** The only labels of a Machine that reach its Node: GetManagedLabels in cluster-api's util/labels. */
const SYNCED =
  /^(node-role\.kubernetes\.io|([^/]+\.)?(node-restriction\.kubernetes\.io|node\.cluster\.x-k8s\.io))(\/|$)/;

export function clusterApiPools(cluster: Cluster): NodePool[] {
  return cluster.all("MachineDeployment.cluster.x-k8s.io").map((resource) => poolOf(cluster, resource));
}

function poolOf(cluster: Cluster, resource: Resource): NodePool {
  const { name, namespace } = resource;
  const at = fieldOf(resource, "metadata", "name");
  const template = Declared.in(resource, "spec", "template");
  const reference = template.get("spec", "bootstrap", "configRef");
  const type = `${reference.get("kind").text ?? ""}.bootstrap.cluster.x-k8s.io`;
  const bootstrap = type.startsWith("KubeadmConfigTemplate.")
    ? cluster.manifests.get(type, namespace, reference.get("name").text ?? "")
    : undefined;
  if (!bootstrap)
    return poolNotUnderstood(
      name,
      "Cluster API",
      at,
      "Cluster API pools are read only with their KubeadmConfigTemplate, which may add labels and taints",
    );

  const registration = Declared.in(bootstrap, "spec", "template", "spec", "joinConfiguration", "nodeRegistration");
  const flags = registration.get("kubeletExtraArgs");
  // A map up to v1beta1, and a list of names and values from v1beta2.
  const flag = (key: string): Declared =>
    flags.get(key).or(...flags.items.filter((it) => it.get("name").text === key).map((it) => it.get("value")));
  const annotation = (key: string): Declared => Declared.in(resource, "metadata", "annotations", key);
  const listedTaints = ({ text = "", at: field }: Declared): PoolTaint[] =>
    text
      .split(",")
      .filter(Boolean)
      .map((it) => taintFrom(new Declared(it.trim(), field)));
  const sizes = { cpu: annotation(`${CAPACITY}cpu`).text, memory: annotation(`${CAPACITY}memory`).text };
  const amounts = amountsFrom(new Declared(sizes, annotation(`${CAPACITY}cpu`).at));
  return poolFrom({
    name,
    format: "Cluster API",
    at,
    labels: [
      ...labelsFromFlag(annotation(`${CAPACITY}labels`)),
      ...labelsFromFlag(flag("node-labels")),
      ...labelsFrom(template.get("metadata", "labels")).filter(([key]) => SYNCED.test(key)),
    ],
    taints: [
      ...taintsFrom(registration.get("taints")),
      ...taintsFrom(template.get("spec", "taints")),
      ...[flag("register-with-taints"), annotation(`${CAPACITY}taints`)].flatMap(listedTaints),
    ],
    machines:
      amounts.size > 0
        ? [{ name: "", labels: new Map(), size: { amounts, isUpperBound: true, lacks: () => false, at } }]
        : [],
    maxNodes: nodeCount([annotation(`${AUTOSCALER}max-size`), Declared.in(resource, "spec", "replicas")], Infinity),
    // The control plane has nodes too, and the machines may be those of another cluster.
    needsOtherNodes: true,
    owns: (node) => annotationOf(node, "cluster.x-k8s.io/owner-name")?.replace(/-\w+$/, "") === name,
  });
}
