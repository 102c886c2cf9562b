// An application and a cluster that between them use most of what the rules read.
import { configMap, container, deployment, job, node, object, pod, secret } from "../support/objects.ts";

export const SECRET_VALUE = "hunter2hunter2";
export const ENCODED_VALUE = Buffer.from(SECRET_VALUE).toString("base64");

const ZONE = "topology.kubernetes.io/zone";
const inZones = (...values) => ({ nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: "In", values }] }] });
const own = (name, topologyKey) => ({ topologyKey, labelSelector: { matchLabels: { app: name } } });
const claimSpec = {
  accessModes: ["ReadWriteOnce"],
  storageClassName: "disk",
  resources: { requests: { storage: "1Gi" } },
};

export const MANIFESTS = [
  object("v1", "ServiceAccount", "web"),
  configMap("settings", { MODE: "live" }),
  {
    ...secret("login", { password: SECRET_VALUE, "app.ini": `[db]\nkey=${SECRET_VALUE}\n` }),
    data: { token: ENCODED_VALUE },
  },
  object("external-secrets.io/v1", "ExternalSecret", "vault", {
    spec: { target: { name: "api" }, data: [{ secretKey: "key" }] },
  }),
  deployment(
    "web",
    {
      serviceAccountName: "web",
      priorityClassName: "high",
      nodeSelector: { pool: "general" },
      tolerations: [{ key: "dedicated", operator: "Equal", value: "web", effect: "NoSchedule" }],
      affinity: {
        nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: inZones("a", "b") },
        podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [own("web", "kubernetes.io/hostname")] },
      },
      topologySpreadConstraints: [{ ...own("web", ZONE), maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" }],
      initContainers: [
        container({ name: "proxy", restartPolicy: "Always", envFrom: [{ secretRef: { name: "api" } }] }),
      ],
      containers: [
        container({
          ports: [{ containerPort: 80, hostPort: 8080 }],
          resources: { requests: { cpu: "500m" }, limits: { memory: "1Gi" } },
          env: [
            { name: "A", valueFrom: { secretKeyRef: { name: "login", key: "pasword" } } },
            { name: "B", valueFrom: { configMapKeyRef: { name: "settings", key: "MODE" } } },
          ],
          volumeMounts: [{ name: "login", mountPath: "/login" }],
        }),
      ],
      volumes: [
        {
          name: "login",
          projected: { sources: [{ secret: { name: "login", items: [{ key: "token", path: "t" }] } }] },
        },
      ],
    },
    { replicas: 3, strategy: { rollingUpdate: { maxSurge: "25%", maxUnavailable: 0 } } },
  ),
  deployment(
    "db",
    {},
    { kind: "StatefulSet", replicas: 2, volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec }] },
  ),
  deployment("agent", { nodeSelector: { pool: "gpu" } }, { kind: "DaemonSet" }),
  job("backup", {
    nodeSelector: { [ZONE]: "b" },
    volumes: [{ name: "d", persistentVolumeClaim: { claimName: "archive" } }],
  }),
  object("v1", "Service", "web", { spec: { selector: { app: "web" }, ports: [{ port: 80 }] } }),
  object("autoscaling/v2", "HorizontalPodAutoscaler", "web", {
    spec: {
      scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" },
      minReplicas: 2,
      maxReplicas: 9,
    },
  }),
  object("karpenter.sh/v1", "NodePool", "burst", {
    spec: {
      limits: { cpu: 16 },
      template: { spec: { requirements: [{ key: "pool", operator: "In", values: ["burst"] }] } },
    },
  }),
];

export const SNAPSHOT = {
  apiVersion: "v1",
  kind: "List",
  items: [
    node("n1", { labels: { pool: "general", [ZONE]: "a" } }),
    node("n2", {
      labels: { pool: "general", [ZONE]: "b" },
      taints: [{ key: "dedicated", value: "web", effect: "NoSchedule" }],
    }),
    object("v1", "Namespace", "default", {
      metadata: { labels: { "pod-security.kubernetes.io/enforce": "privileged" } },
    }),
    object("v1", "Secret", "login", { data: { password: ENCODED_VALUE } }),
    object("v1", "LimitRange", "limits", { spec: { limits: [{ type: "Container", default: { cpu: "1" } }] } }),
    object("v1", "ResourceQuota", "quota", { spec: { hard: { pods: "50" } }, status: { used: { pods: "1" } } }),
    object("scheduling.k8s.io/v1", "PriorityClass", "high", { value: 100 }),
    object("storage.k8s.io/v1", "StorageClass", "disk", {
      provisioner: "example.com/disk",
      volumeBindingMode: "WaitForFirstConsumer",
    }),
    object("v1", "PersistentVolumeClaim", "archive", {
      spec: { ...claimSpec, volumeName: "pv" },
      status: { phase: "Bound" },
    }),
    object("v1", "PersistentVolume", "pv", {
      spec: { capacity: { storage: "1Gi" }, nodeAffinity: { required: inZones("a") } },
    }),
    {
      ...pod("old", { nodeName: "n1", containers: [container({ resources: { requests: { cpu: "1" } } })] }),
      status: { phase: "Running" },
    },
  ],
};

export const CONFIG = {
  external: ["Secret/default/ext-*"],
  rules: { "apply-order": "note" },
  nodePools: [
    {
      name: "batch",
      labels: { pool: "batch" },
      taints: ["batch=true:NoSchedule"],
      zones: ["a"],
      allocatable: { cpu: "2" },
      maxNodes: 2,
    },
  ],
  producers: [{ kind: "Database.example.com", creates: "Secret", name: "{metadata.name}-login" }],
};
