// A cluster with something of everything that rules read, and manifests that each trip over one part of it.
import { definition, karpenterPool, namespace } from "./fake-cluster.ts";
import { configMap, container, deployment, job, node, object, pod, secret } from "./objects.ts";

/** Stands wherever a snapshot must not copy from. */
export const CANARY = "hunter2";

const ZONE = "topology.kubernetes.io/zone";
const HOST = "kubernetes.io/hostname";
const inZone = (zone) => ({ nodeSelector: { [ZONE]: zone } });
const app = (fields) => ({ containers: [container(fields)] });
const cpu = (amount) => app({ resources: { requests: { cpu: amount } } });
const fromSecret = (name, key) => app({ env: [{ name: "A", valueFrom: { secretKeyRef: { name, key } } }] });
const mounting = (claimName) => ({
  ...app({ volumeMounts: [{ name: "data", mountPath: "/data" }] }),
  volumes: [{ name: "data", persistentVolumeClaim: { claimName } }],
});
const apartFrom = (name) => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey: HOST, labelSelector: { matchLabels: { app: name } } },
      ],
    },
  },
});
const within = (name) => ({ metadata: { namespace: name } });
const disk = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
const claim = (name, spec) => object("v1", "PersistentVolumeClaim", name, { spec: { ...disk, ...spec } });
const service = (name, target) =>
  object("v1", "Service", name, { spec: { selector: { app: target }, ports: [{ port: 80 }] } });

const talkative = {
  command: ["run", CANARY],
  args: [`--password=${CANARY}`],
  env: [{ name: "PASSWORD", value: CANARY }],
  readinessProbe: { httpGet: { port: 80, path: `/${CANARY}`, httpHeaders: [{ name: "Token", value: CANARY }] } },
  lifecycle: { preStop: { exec: { command: [CANARY] } } },
};
const edge = (image) => deployment("edge", { ...app({ ...talkative, image }), ...apartFrom("edge") }, { replicas: 2 });
const proxy = deployment("proxy", { ...app({ ports: [{ containerPort: 80, hostPort: 80 }] }) }, { kind: "DaemonSet" });

const widgets = definition("example.com", "Widget", "widgets");
widgets.spec.versions[0].schema.openAPIV3Schema = {
  type: "object",
  description: CANARY,
  properties: { spec: { type: "object", required: ["size"], properties: { size: { type: "integer", maximum: 9 } } } },
};

/** Each list is applied once the one before it has settled. */
export const RUNNING = [
  [
    node("a-1", { labels: { [ZONE]: "a" } }),
    node("b-1", { labels: { [ZONE]: "b" } }),
    node("gpu-1", { labels: { [ZONE]: "b", pool: "gpu" }, taints: [{ key: "gpu", effect: "NoSchedule" }] }),
    node("old-1", { labels: { pool: "old" }, unschedulable: true, taints: [{ key: "old", effect: "NoSchedule" }] }),
    namespace("strict", { "pod-security.kubernetes.io/enforce": "baseline" }),
    namespace("small"),
    widgets,
    definition("karpenter.sh", "NodePool", "nodepools", "Cluster"),
    definition("external-secrets.io", "ClusterExternalSecret", "clusterexternalsecrets", "Cluster"),
    object("scheduling.k8s.io/v1", "PriorityClass", "urgent", { value: 1000 }),
    object("node.k8s.io/v1", "RuntimeClass", "sandbox", {
      handler: "runsc",
      scheduling: { nodeSelector: { sandbox: "yes" } },
    }),
    object("storage.k8s.io/v1", "StorageClass", "manual", {
      provisioner: "kubernetes.io/no-provisioner",
      parameters: { key: CANARY },
    }),
  ],
  [
    (({ spec, ...pool }) => {
      spec.template.spec.taints = [{ key: "spot", effect: "NoSchedule" }];
      return { ...pool, spec };
    })(karpenterPool("spot", { pool: "spot" })),
    object("external-secrets.io/v1", "ClusterExternalSecret", "shared", {
      spec: { namespaces: ["default"], externalSecretSpec: { target: { template: { data: { token: CANARY } } } } },
    }),
    secret("db", { password: CANARY }, { annotations: { note: CANARY } }),
    { ...configMap("settings", { mode: CANARY }), immutable: true },
    object("v1", "ResourceQuota", "pods", { ...within("small"), spec: { hard: { pods: "2" } } }),
    object("v1", "LimitRange", "sizes", {
      ...within("small"),
      spec: { limits: [{ type: "Container", max: { cpu: "1" } }] },
    }),
    object("v1", "PersistentVolume", "disk", {
      spec: {
        accessModes: disk.accessModes,
        capacity: { storage: "1Gi" },
        storageClassName: "manual",
        csi: { driver: "disk.example.com", volumeHandle: "1", volumeAttributes: { key: CANARY } },
        nodeAffinity: {
          required: { nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: "In", values: ["a"] }] }] },
        },
      },
    }),
    claim("data", { storageClassName: "manual" }),
    object("policy/v1", "PodDisruptionBudget", "edge", {
      spec: { minAvailable: 2, selector: { matchLabels: { app: "edge" } } },
    }),
    service("edge", "edge"),
    edge("example.com/edge:1"),
    proxy,
    deployment("database", { ...mounting("data") }),
    deployment("hog", { ...cpu("3"), ...inZone("a") }),
    deployment("tenant", cpu("100m"), within("small")),
    job("migrate", app(talkative)),
    pod("bare", app(talkative)),
  ],
];

export const RUNNING_PODS = 9;

/** Each has one fault, of the rule named, or none. */
export const CHANGES = [
  ["missing-key", deployment("wrong-key", fromSecret("db", "passwd"))],
  ["missing-key", deployment("wrong-produced-key", fromSecret("shared", "tokn"))],
  ["missing-secret", deployment("no-secret", fromSecret("cache", "password"))],
  ["missing-service-account", deployment("no-account", { serviceAccountName: "robot" })],
  ["missing-priority-class", deployment("no-priority", { priorityClassName: "urgnt" })],
  ["missing-storage-class", claim("fast", { storageClassName: "fast" })],
  ["missing-namespace", configMap("lost", {}, { namespace: "nowhere" })],
  ["missing-crd", object("example.com/v1", "Gadget", "g")],
  ["dangling-reference", service("nobody", "nobody")],
  ["unschedulable", deployment("too-big", { ...cpu("2"), ...inZone("a") })],
  ["unschedulable", deployment("far-from-disk", { ...mounting("data"), ...inZone("b") })],
  ["unschedulable", deployment("intolerant", { nodeSelector: { pool: "gpu" } })],
  ["unschedulable", deployment("port-taken", proxy.spec.template.spec)],
  ["unschedulable", deployment("sandboxed", { runtimeClassName: "sandbox" })],
  [
    "nodes-unavailable",
    deployment("cordoned", { nodeSelector: { pool: "old" }, tolerations: [{ key: "old", operator: "Exists" }] }),
  ],
  ["replicas-unplaceable", deployment("loners", apartFrom("loners"), { replicas: 3 })],
  ["rollout-deadlock", edge("example.com/edge:2")],
  ["quota-exceeded", deployment("crowd", cpu("100m"), { ...within("small"), replicas: 2 })],
  [
    "limit-range",
    deployment("greedy", app({ resources: { limits: { cpu: "2" } } }), { ...within("small"), replicas: 0 }),
  ],
  ["pod-security", deployment("nosy", { hostPID: true }, within("strict"))],
  ["invalid-manifest", object("example.com/v1", "Widget", "w", { spec: { size: 10 } })],
  ["invalid-manifest", claim("data", { storageClassName: "manual", accessModes: ["ReadWriteMany"] })],
  [
    undefined,
    deployment("on-spot", { nodeSelector: { pool: "spot" }, tolerations: [{ key: "spot", operator: "Exists" }] }),
  ],
  [undefined, deployment("produced", fromSecret("shared", "token"))],
  // Unchanged, so it fails only at the next rollout.
  ["rollout-deadlock", edge("example.com/edge:1")],
  [undefined, job("migrate", app(talkative))],
  [undefined, { ...configMap("settings", { mode: CANARY }), immutable: true }],
  [undefined, service("front", "hog")],
  [undefined, proxy],
];
