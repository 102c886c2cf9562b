import type { Cluster } from "../../cluster/cluster.ts";
import { unknownValue } from "../../kube/unknown.ts";
import { poolFrom, poolNotUnderstood, zonesFrom } from "../build.ts";
import { type Declared, nodeCount } from "../declared.ts";
import {
  exactly,
  type LabelEntry,
  labelFrom,
  labelsFrom,
  OS,
  PERHAPS,
  REGION,
  UNKNOWN,
  withAliases,
  ZONE,
} from "../labels.ts";
import { machineVariant } from "../machines/index.ts";
import { namedBy } from "../managed-groups.ts";
import { extendedResourceTolerations, mayHaveGpu, writtenAtStart } from "../platforms.ts";
import type { NodePool, Variant } from "../pool.ts";
import { noSchedule, taintsFrom } from "../taints.ts";
import { blocksOf, clusterOf, displayName, FORMAT } from "./blocks.ts";

const NAME_KEYS = ["kubernetes.azure.com/agentpool", "agentpool"];
const PRIORITY = "kubernetes.azure.com/scalesetpriority";
const ACCELERATOR_KEYS = ["kubernetes.azure.com/accelerator", "accelerator"];
const AKS_KEYS =
  /^(kubernetes\.azure\.com\/(?!scalesetpriority$|accelerator$)|storage(profile|tier)$|kubernetes\.io\/role$|node-role\.kubernetes\.io\/agent$)/;

export function terraformAksPools(cluster: Cluster): NodePool[] {
  const clusters = blocksOf(cluster, "azurerm_kubernetes_cluster");
  return [
    ...clusters.map(({ address, args }) =>
      poolOf(address, args.get("default_node_pool", 0), "system", args.get("location")),
    ),
    ...blocksOf(cluster, "azurerm_kubernetes_cluster_node_pool").map(({ address, args }) => {
      const owner = clusterOf(args.get("kubernetes_cluster_id"), clusters);
      return poolOf(address, args, args.get("mode").text ?? "user", owner?.args.get("location"));
    }),
    ...clusters.flatMap(({ address, args }) => {
      const mode = args.get("node_provisioning_profile", 0, "mode");
      const automatic = [args.get("aci_connector_linux", 0), ...(mode.text === "Auto" ? [mode] : [])].find(
        ({ isSet }) => isSet,
      );
      return automatic
        ? [poolNotUnderstood(address, FORMAT, automatic.at, "AKS creates nodes to suit pending pods")]
        : [];
    }),
  ];
}

function poolOf(address: string, args: Declared, mode: string, location: Declared | undefined): NodePool {
  const name = args.get("name");
  // Terraform takes "West Europe" for westeurope.
  const region =
    location?.text && !location.isUnknown ? location.text.toLowerCase().replaceAll(" ", "") : unknownValue("location");
  const priority = args.get("priority");
  const isSpot = priority.text === "Spot";
  const os = args.get("os_type");
  const machine = machineVariant(args.get("vm_size"), { maxPods: args.get("max_pods").number });
  const scales = args.get("auto_scaling_enabled").or(args.get("enable_auto_scaling")).mayBeTrue;
  const critical = args.get("only_critical_addons_enabled");
  const spotLabels: LabelEntry[] = [
    [PRIORITY, isSpot ? exactly("spot", priority.at) : PERHAPS],
    ["kubernetes.azure.com/priority", isSpot ? exactly("spot", priority.at) : PERHAPS],
  ];
  const declaredTaints = taintsFrom(args.get("node_taints"));
  return poolFrom({
    name: displayName(name, address),
    format: FORMAT,
    at: args.at,
    labels: [
      ...NAME_KEYS.flatMap((key) => labelFrom(key, name)),
      ["kubernetes.azure.com/mode", exactly(mode.toLowerCase())],
      [OS, os.isUnknown ? UNKNOWN : exactly(os.text?.toLowerCase() ?? "linux", os.at)],
      [REGION, exactly(region, location?.at)],
      ...(isSpot || priority.isUnknown ? spotLabels : []),
      ...(mayHaveGpu([machine])
        ? ACCELERATOR_KEYS.map((key) => [key, machine.size ? exactly("nvidia") : PERHAPS] as const)
        : []),
      ...labelsFrom(args.get("node_labels")),
    ],
    undeclared: writtenAtStart(AKS_KEYS, [machine]),
    taints: [
      ...declaredTaints,
      ...(isSpot && !declaredTaints.some(({ key }) => key === PRIORITY)
        ? [{ ...noSchedule(PRIORITY, "spot"), at: priority.at }]
        : []),
      ...(critical.isTrue ? [{ ...noSchedule("CriticalAddonsOnly", "true"), at: critical.at }] : []),
    ],
    taintsUnknown: priority.isUnknown || critical.isUnknown,
    machines: [machine],
    zones: zonesOf(args.get("zones").or(args.get("availability_zones")), region),
    maxNodes: nodeCount([args.get(scales ? "max_count" : "node_count")], Infinity),
    owns: name.isUnknown ? () => false : namedBy(name.text ?? "", ...NAME_KEYS),
    addedTolerations: extendedResourceTolerations,
  });
}

/** A node outside any zone has its fault domain, a number, as its zone, and "" for the disk driver. */
function zonesOf(zones: Declared, region: string): Variant[] {
  if (zones.isSet) return zonesFrom(zones, (number) => `${region}-${number}`);
  const labels = withAliases([
    [ZONE, exactly("0", zones.at)],
    ["topology.disk.csi.azure.com/zone", exactly("", zones.at)],
  ]);
  return [{ name: "0", labels }];
}
