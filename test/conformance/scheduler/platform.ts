// What every random cluster shares. Admission reads these through caches, so they are made once and never change.
import { object } from "../../support/objects.ts";

export const HOST = "kubernetes.io/hostname";
export const ZONE = "topology.kubernetes.io/zone";
export const ZONES = ["zone-a", "zone-b", "zone-c"];
export const DRIVER = "disks.example.com";
export const GPU = "example.com/gpu";
export const NAMESPACES = ["shop", "shop", "shop", "billing", "defaults", "capped"];

/** The values of the labels that a node may have. */
export const NODE_LABELS = {
  [ZONE]: ZONES,
  rack: ["r1", "r2", "r3", "r4"],
  disk: ["ssd", "hdd"],
  cores: ["2", "8", "32", "many"],
  "kubernetes.io/arch": ["amd64", "amd64", "arm64"],
};

export const TAINTS = [
  { key: "dedicated", value: "batch", effect: "NoSchedule" },
  { key: "dedicated", value: "db", effect: "NoSchedule" },
  { key: "dedicated", value: "db", effect: "NoExecute" },
  { key: "sandbox", effect: "NoSchedule" },
  { key: "spot", value: "true", effect: "PreferNoSchedule" },
];

const namespace = (name, labels) => object("v1", "Namespace", name, { metadata: { labels } });
const limitRange = (name, limit) =>
  object("v1", "LimitRange", "limits", {
    metadata: { namespace: name },
    spec: { limits: [{ type: "Container", ...limit }] },
  });
const priority = (name, value, rest) => object("scheduling.k8s.io/v1", "PriorityClass", name, { value, ...rest });
const runtime = (name, rest) => object("node.k8s.io/v1", "RuntimeClass", name, { handler: name, ...rest });
const storage = (name, rest) =>
  object("storage.k8s.io/v1", "StorageClass", name, {
    provisioner: DRIVER,
    volumeBindingMode: "WaitForFirstConsumer",
    ...rest,
  });
const topology = (...terms) => ({
  allowedTopologies: terms.map((term) => ({
    matchLabelExpressions: Object.entries(term).map(([key, values]) => ({ key, values })),
  })),
});

export const PLATFORM = [
  namespace("shop", { stage: "live" }),
  namespace("billing", { stage: "live", audited: "yes" }),
  namespace("defaults", { stage: "test" }),
  namespace("capped", {}),
  limitRange("defaults", { defaultRequest: { cpu: "700m", memory: "1Gi" } }),
  limitRange("capped", { max: { cpu: "4" } }),
  priority("low", 10),
  priority("high", 1000),
  priority("patient", 2000, { preemptionPolicy: "Never" }),
  runtime("heavy", { overhead: { podFixed: { cpu: "500m", memory: "512Mi" } } }),
  runtime("sandbox", {
    overhead: { podFixed: { cpu: "100m" } },
    scheduling: { nodeSelector: { disk: "ssd" }, tolerations: [{ key: "sandbox", operator: "Exists" }] },
  }),
  storage("anywhere"),
  storage("zone-a", topology({ [ZONE]: ["zone-a"] })),
  storage("two-terms", topology({ [ZONE]: ["zone-b", "zone-c"], disk: ["ssd"] }, { rack: ["r1"] })),
  storage("local", { provisioner: "kubernetes.io/no-provisioner" }),
];
