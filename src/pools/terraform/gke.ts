import type { Cluster } from "../../cluster/cluster.ts";
import type { Toleration } from "../../kube/api.ts";
import { isUnknown, unknownValue } from "../../kube/unknown.ts";
import type { Workload } from "../../kube/workload.ts";
import { poolFrom, poolNotUnderstood, zonesFrom } from "../build.ts";
import { type Declared, nodeCount } from "../declared.ts";
import { ARCH, exactly, type LabelEntry, labelsFrom, OS, PERHAPS, REGION } from "../labels.ts";
import { isSharedCore } from "../machines/gcp.ts";
import { machineNamed, machineVariant } from "../machines/index.ts";
import { type Accelerator, NVIDIA_GPU, times } from "../machines/machine.ts";
import { namedBy } from "../managed-groups.ts";
import { valuesRequired } from "../node-selection.ts";
import { AUTO_CREATION } from "../not-understood.ts";
import { extendedResourceTolerations, writtenAtStart } from "../platforms.ts";
import type { NodePool, PoolTaint } from "../pool.ts";
import { noSchedule, taintsFrom } from "../taints.ts";
import { type Block, blocksOf, displayName, FORMAT, referredTo } from "./blocks.ts";

const POOL = "cloud.google.com/gke-nodepool";
const SANDBOX = "sandbox.gke.io/runtime";
const GKE_KEYS =
  /^(cloud\.google\.com\/(?!gke-spot$|gke-preemptible$|gke-accelerator$|compute-class$)|(iam|node|addon|networking)\.gke\.io\/|node\.kubernetes\.io\/(masq-agent|kube-proxy|windows-build))/;
/** A regional cluster that names no zones spreads over this many. */
const REGIONAL_ZONES = 3;

interface GkePool {
  readonly name: Declared;
  readonly address: string;
  readonly args: Declared;
  readonly owner: Declared | undefined;
}

export function terraformGkePools(cluster: Cluster): NodePool[] {
  const clusters = blocksOf(cluster, "google_container_cluster");
  const separate = blocksOf(cluster, "google_container_node_pool").map(({ address, args }): GkePool => {
    const owner = referredTo(args.get("cluster"), clusters) ?? (clusters.length === 1 ? clusters[0] : undefined);
    return { name: args.get("name"), address, args, owner: owner?.args };
  });
  const pools = [...clusters.flatMap(poolsInside), ...separate];
  // GKE taints GPU nodes only where other pods have somewhere else to go.
  const taintsGpus = clusters.length === 0 || pools.some(({ args }) => !gpuOf(args.get("node_config", 0)));
  return [
    ...pools.map((pool) => poolOf(pool, taintsGpus)),
    ...clusters.flatMap(({ address, args }) => {
      const automatic = [args.get("enable_autopilot"), args.get("cluster_autoscaling", 0, "enabled")].find(
        // A plan leaves cluster_autoscaling unknown when it is not set at all.
        (flag, i) => flag.isTrue || (flag.isUnknown && (i === 0 || !args.get("cluster_autoscaling").isUnknown)),
      );
      return automatic ? [poolNotUnderstood(address, FORMAT, automatic.at, AUTO_CREATION)] : [];
    }),
  ];
}

function poolsInside({ address, args }: Block): GkePool[] {
  if (args.get("enable_autopilot").isTrue) return [];
  const inline = args.get("node_pool");
  if (inline.isSet && !(inline.isUnknown && args.get("initial_node_count").isSet)) {
    return inline.items.map((pool) => ({ name: pool.get("name"), address, args: pool, owner: args }));
  }
  if (args.get("remove_default_node_pool").isTrue) return [];
  return [{ name: args.get("(default pool)").orDefault("default-pool", args), address, args, owner: args }];
}

function gpuOf(config: Declared): Accelerator | undefined {
  const attached = config.get("guest_accelerator", 0);
  if (!attached.isSet || attached.get("count").number === 0)
    return machineNamed(config.get("machine_type").text).accelerators?.[0];
  const sharing = attached.get("gpu_sharing_config", 0);
  const shares = sharing.isSet ? sharing.get("max_shared_clients_per_gpu").number : 1;
  const count = attached.get("gpu_partition_size").isSet ? undefined : times(attached.get("count").number, shares);
  return { resource: NVIDIA_GPU, count, model: attached.get("type").text };
}

function poolOf({ name, address, args, owner = args }: GkePool, taintsGpus: boolean): NodePool {
  const config = args.get("node_config", 0);
  const type = config.get("machine_type").orDefault("e2-medium", args);
  const gpu = gpuOf(config);
  const machine = machineVariant(type, {
    also: {
      ...(gpu && { accelerators: [gpu] }),
      // GKE keeps back 1060m of a shared-core machine's two vCPUs.
      ...(isSharedCore(type.text ?? "") && { cpus: 1 }),
    },
    maxPods: args.get("max_pods_per_node").or(owner.get("default_max_pods_per_node")).number,
  });
  const location = args.get("location").or(owner.get("location"));
  const isZonal = /-[a-z]$/.test(location.text ?? "");
  const zones = zonesOf(args, owner, location, isZonal);
  const scaling = args.get("autoscaling", 0);
  const total = scaling.get("total_max_node_count");
  const perZone = nodeCount(
    scaling.isSet ? [scaling.get("max_node_count")] : [args.get("node_count"), args.get("initial_node_count")],
    Infinity,
  );
  const zonesUnknown = zones.length === 0 && args.get("node_locations").or(owner.get("node_locations")).isSet;
  const flag = (key: string, argument: string): LabelEntry[] =>
    config.get(argument).mayBeTrue
      ? [[key, config.get(argument).isTrue ? exactly("true", config.get(argument).at) : PERHAPS]]
      : [];
  const isWindows = /^windows/i.test(config.get("image_type").text ?? "");
  const isSandboxed = config.get("sandbox_config").isSet && !config.get("sandbox_config").isUnknown;
  const isArm = machineNamed(type.text).arch === "arm64";
  const added: (PoolTaint | false)[] = [
    gpu !== undefined && !isUnknown(gpu.model) && taintsGpus && noSchedule(NVIDIA_GPU, "present"),
    isArm && config.get("taint_config", 0, "architecture_taint_behavior").text !== "NONE" && noSchedule(ARCH, "arm64"),
    isWindows && noSchedule("node.kubernetes.io/os", "windows"),
    isSandboxed && noSchedule(SANDBOX, "gvisor"),
  ];
  const label = name.isSet ? (name.text ?? "") : `${args.get("name_prefix").text ?? ""}${unknownValue("suffix")}`;
  return poolFrom({
    name: displayName(name, address),
    format: FORMAT,
    at: args.at,
    labels: [
      [POOL, exactly(label, name.at)],
      [OS, exactly(isWindows ? "windows" : "linux")],
      ...(location.isUnknown || !location.text
        ? []
        : [[REGION, exactly(location.text.replace(/-[a-z]$/, ""), location.at)] as const]),
      ...(type.isUnknown ? [] : [["cloud.google.com/machine-family", exactly(familyOf(type.text), type.at)] as const]),
      ...flag("cloud.google.com/gke-spot", "spot"),
      ...flag("cloud.google.com/gke-preemptible", "preemptible"),
      ...(gpu ? [["cloud.google.com/gke-accelerator", gpu.model ? exactly(gpu.model) : PERHAPS] as const] : []),
      ...(isSandboxed ? [[SANDBOX, exactly("gvisor")] as const] : []),
      ...labelsFrom(config.get("labels")),
    ],
    undeclared: writtenAtStart(GKE_KEYS, [machine]),
    taints: [...taintsFrom(config.get("taint")), ...added.filter((taint) => taint !== false)],
    machines: [machine],
    zones,
    maxNodes:
      total.isSet && total.number !== 0
        ? nodeCount([total], 0)
        : zonesUnknown
          ? Infinity
          : perZone * (zones.length || REGIONAL_ZONES),
    owns: label.startsWith("${") ? () => false : namedBy(label, POOL),
    addedTolerations,
  });
}

function familyOf(type = ""): string {
  return type.startsWith("custom-") ? "n1" : type.split("-", 1).join("");
}

/** A zonal cluster's `node_locations` are in addition to its own zone; a pool's are all that it has. */
function zonesOf(args: Declared, owner: Declared, location: Declared, isZonal: boolean): ReturnType<typeof zonesFrom> {
  if (args !== owner && args.get("node_locations").isSet) return zonesFrom(args.get("node_locations"));
  const further = owner.get("node_locations");
  if (further.isUnknown) return [];
  const own = isZonal && !further.texts.includes(location.text ?? "") ? zonesFrom(location) : [];
  return [...own, ...zonesFrom(further)];
}

function addedTolerations(workload: Workload): Toleration[] {
  const selectsArm = valuesRequired(workload.spec, ARCH)?.includes("arm64") ?? false;
  const selectsWindows = valuesRequired(workload.spec, OS)?.includes("windows") ?? false;
  return [
    ...extendedResourceTolerations(workload),
    ...(selectsArm ? [noSchedule(ARCH, "arm64")] : []),
    ...(selectsWindows ? [noSchedule("node.kubernetes.io/os", "windows")] : []),
    ...(workload.spec.runtimeClassName === "gvisor" ? [noSchedule(SANDBOX, "gvisor")] : []),
  ];
}
