// Generates benchmark input: applications of five resources in three files, and a snapshot to place them on.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";

export interface Size {
  readonly resources: number;
  readonly nodes: number;
  readonly pods: number;
}

const RESOURCES_PER_APP = 5;
const [POOLS, ZONES, NAMESPACES] = [10, 3, 50];
const NAME = "app.kubernetes.io/name";

const lostItsConfigMap = (app: number): boolean => app % 100 === 11;
const lostItsPool = (app: number): boolean => app % 100 === 17;

/** The errors that were planted, as `rule name`, sorted. */
export function plantedErrors({ resources }: Size): string[] {
  const apps = Array.from({ length: resources / RESOURCES_PER_APP }, (_, app) => app);
  return [
    ...apps.filter(lostItsConfigMap).map((app) => `missing-configmap service-${app}`),
    ...apps.filter(lostItsPool).map((app) => `unschedulable service-${app}`),
  ].sort();
}

/** Writes `manifests/` and `snapshot.json`. */
export function writeInput(folder: string, { resources, nodes, pods }: Size): void {
  for (let app = 0; app < resources / RESOURCES_PER_APP; app++) {
    const directory = join(folder, "manifests", `group-${app % NAMESPACES}`, `service-${app}`);
    mkdirSync(directory, { recursive: true });
    for (const [file, objects] of Object.entries(application(app))) {
      writeFileSync(join(directory, file), objects.map((object) => dump(object, { noRefs: true })).join("---\n"));
    }
  }
  const items = [
    ...Array.from({ length: nodes }, (_, i) => node(i)),
    ...Array.from({ length: pods }, (_, i) => runningPod(i, nodes)),
  ];
  writeFileSync(join(folder, "snapshot.json"), JSON.stringify({ apiVersion: "v1", kind: "List", items }));
}

function application(app: number): Record<string, object[]> {
  const [name, namespace] = [`service-${app}`, `group-${app % NAMESPACES}`];
  const labels = { [NAME]: name };
  const object = (apiVersion: string, kind: string, rest: object): object => {
    return {
      apiVersion,
      kind,
      metadata: { name, namespace, labels: { ...labels, "app.kubernetes.io/part-of": namespace } },
      ...rest,
    };
  };
  const template = { metadata: { labels }, spec: podSpec(app, name) };
  return {
    "config.yaml": [
      object("v1", "ServiceAccount", {}),
      object("v1", "ConfigMap", {
        data: { MODE: "live", PEER: `http://service-${app + 1}`, "app.conf": "threads = 4\nqueue = 100\nretry = 3s\n" },
      }),
      object("v1", "Secret", { stringData: { password: `sample-value-${app}` } }),
    ],
    "deployment.yaml": [
      object("apps/v1", "Deployment", {
        spec: { replicas: 1 + (app % 4), selector: { matchLabels: labels }, template },
      }),
    ],
    "service.yaml": [
      object("v1", "Service", { spec: { selector: labels, ports: [{ name: "web", port: 80, targetPort: "web" }] } }),
    ],
  };
}

function onePerNode(matchLabels: object): object {
  const term = { topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels } };
  return { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
}

function podSpec(app: number, name: string): object {
  const pool = `pool-${app % POOLS}`;
  const labelSelector = { matchLabels: { [NAME]: name } };
  const spread = {
    maxSkew: 1,
    topologyKey: "topology.kubernetes.io/zone",
    whenUnsatisfiable: "DoNotSchedule",
    labelSelector,
  };
  const container = {
    name: "main",
    image: `example.com/services/${name}:2.${app % 30}.1`,
    ports: [{ name: "web", containerPort: 8080 }],
    env: [
      { name: "MODE", valueFrom: { configMapKeyRef: { name: lostItsConfigMap(app) ? "removed" : name, key: "MODE" } } },
    ],
    envFrom: [{ secretRef: { name } }],
    resources: { requests: { cpu: `${10 + (app % 43)}m`, memory: `${32 + (app % 61)}Mi` } },
    readinessProbe: { httpGet: { path: "/healthz", port: "web" } },
    volumeMounts: [{ name: "config", mountPath: "/etc/service" }],
  };
  return {
    serviceAccountName: name,
    nodeSelector: { pool: lostItsPool(app) ? "decommissioned" : pool },
    tolerations: [{ key: "pool", value: pool, effect: "NoSchedule" }],
    ...[onePerNode(labelSelector.matchLabels), { topologySpreadConstraints: [spread] }, {}][app % 3],
    containers: [container],
    volumes: [{ name: "config", configMap: { name } }],
  };
}

function node(i: number): object {
  const [name, pool] = [`worker-${i}`, `pool-${i % POOLS}`];
  const labels = {
    "kubernetes.io/hostname": name,
    "kubernetes.io/os": "linux",
    "topology.kubernetes.io/zone": `zone-${i % ZONES}`,
    pool,
  };
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, labels },
    spec: { taints: [{ key: "pool", value: pool, effect: "NoSchedule" }] },
    status: {
      allocatable: { cpu: "32", memory: "128Gi", pods: "250" },
      conditions: [{ type: "Ready", status: "True" }],
    },
  };
}

function runningPod(i: number, nodes: number): object {
  const owner = Math.floor(i / 10);
  const labels = { app: `existing-${owner}` };
  const containers = [
    { name: "main", image: "example.com/existing:1", resources: { requests: { cpu: "100m", memory: "256Mi" } } },
  ];
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: `existing-${i}`, namespace: `group-${owner % NAMESPACES}`, labels },
    spec: {
      nodeName: `worker-${i % nodes}`,
      tolerations: [{ key: "pool", operator: "Exists" }],
      ...(owner % 10 === 0 && onePerNode(labels)),
      containers,
    },
    status: { phase: "Running" },
  };
}
