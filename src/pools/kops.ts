import type { Cluster } from "../cluster/cluster.ts";
import { unique } from "../util/collections.ts";
import { fieldOf, labelsOf, type Resource } from "../kube/resource.ts";
import { poolFrom, zonesFrom, zoneVariant } from "./build.ts";
import { declarationsOf, Declared, nodeCount } from "./declared.ts";
import { exactly, type LabelEntry, labelsFrom } from "./labels.ts";
import { machineNamed, machineVariant } from "./machines/index.ts";
import { NVIDIA_GPU } from "./machines/machine.ts";
import { namedBy } from "./managed-groups.ts";
import { writtenAtStart } from "./platforms.ts";
import type { NodePool, Variant } from "./pool.ts";
import { CONTROL_PLANE, noSchedule, taintsFrom } from "./taints.ts";

const GROUP = "kops.k8s.io/instancegroup";
const API_SERVER = "node-role.kubernetes.io/api-server";
const KOPS_KEYS = /^(topology\.k8s\.aws\/.+|node-role\.kubernetes\.io\/spot-worker)$/;

export function kopsPools(cluster: Cluster): NodePool[] {
  const clusters = declarationsOf(cluster, "Cluster.kops.k8s.io", "Cluster.kops");
  return declarationsOf(cluster, "InstanceGroup.kops.k8s.io", "InstanceGroup.kops")
    .filter((group) => Declared.in(group, "spec", "role").text !== "Bastion")
    .map((group) => {
      const owner = clusters.find(({ name }) => name === labelsOf(group)["kops.k8s.io/cluster"]) ?? clusters[0];
      return poolOf(group, owner ? Declared.in(owner, "spec") : new Declared(undefined, fieldOf(group)));
    });
}

function poolOf(group: Resource, cluster: Declared): NodePool {
  const spec = Declared.in(group, "spec");
  const role = spec.get("role").text;
  const isControlPlane = role === "Master" || role === "ControlPlane";
  const roleKey = isControlPlane ? CONTROL_PLANE : role === "APIServer" ? API_SERVER : undefined;
  const shared = isControlPlane
    ? cluster.get("masterKubelet").or(cluster.get("controlPlaneKubelet"))
    : cluster.get("kubelet");
  const kubelets = [shared, spec.get("kubelet")];
  const types = typesOf(spec);
  const machines = types.map((type) => machineVariant(type, { reserves: false }));
  const runsGpus =
    spec.get("containerd", "nvidiaGPU", "enabled").or(cluster.get("containerd", "nvidiaGPU", "enabled")).isTrue &&
    types.some(({ text }) => machineNamed(text).accelerators?.some(({ resource }) => resource === NVIDIA_GPU));
  const added = [
    roleKey ?? "node-role.kubernetes.io/node",
    ...(isControlPlane
      ? ["kops.k8s.io/kops-controller-pki", "node.kubernetes.io/exclude-from-external-load-balancers"]
      : []),
  ].map((key): LabelEntry => [key, exactly("")]);
  const at = fieldOf(group, "metadata", "name");
  return poolFrom({
    name: group.name,
    format: "kOps",
    at,
    labels: [
      ...added,
      [GROUP, exactly(group.name, at)],
      ...(runsGpus ? [["kops.k8s.io/gpu", exactly("1")] as const] : []),
      ...kubelets.flatMap((kubelet) => labelsFrom(kubelet.get("nodeLabels"))),
      ...labelsFrom(spec.get("nodeLabels")),
    ],
    undeclared: writtenAtStart(KOPS_KEYS, machines),
    taints: [
      ...[spec, ...kubelets].flatMap((owner) => taintsFrom(owner.get("taints"))),
      ...(roleKey ? [noSchedule(roleKey)] : []),
      ...(runsGpus ? [noSchedule(NVIDIA_GPU)] : []),
    ],
    machines,
    zones: zonesOf(spec, cluster),
    maxNodes:
      spec.get("manager").text === "Karpenter"
        ? Infinity
        : nodeCount([spec.get("maxSize")], Math.max(spec.get("minSize").number ?? 0, isControlPlane ? 1 : 2)),
    owns: namedBy(group.name, GROUP),
  });
}

function typesOf(spec: Declared): Declared[] {
  const mixed = spec.get("mixedInstancesPolicy");
  if (mixed.get("instances").isSet) return mixed.get("instances").items;
  if (mixed.get("instanceRequirements").isSet) return [];
  const { text, at } = spec.get("machineType");
  return text?.split(",").map((name) => new Declared(name.trim(), at)) ?? [];
}

/** A subnet's name need not be its zone, so the zone is looked up in the kops Cluster. */
function zonesOf(spec: Declared, cluster: Declared): Variant[] {
  if (spec.get("zones").isSet) return zonesFrom(spec.get("zones"));
  const subnets = cluster.get("subnets").or(cluster.get("networking", "subnets")).items;
  const named = spec.get("subnets");
  const zones = named.texts.map((name) => subnets.find((subnet) => subnet.get("name").text === name)?.get("zone").text);
  return zones.every((zone) => zone !== undefined) ? unique(zones).map((zone) => zoneVariant(zone, named.at)) : [];
}
