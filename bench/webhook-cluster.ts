// The cluster that the webhook's benchmark runs against, and the objects that it sends for review.
import type { ApiObject } from "../scripts/fake-api-server.ts";

const [POOLS, NAMESPACES, ZONES] = [10, 50, 3];
export const REPLICAS = 10;

const namespaceOf = (app: number): string => `team-${app % NAMESPACES}`;
const labelsOf = (name: string): Record<string, string> => ({ "app.kubernetes.io/name": name });

function object(apiVersion: string, kind: string, metadata: ApiObject["metadata"] & object, rest = {}): ApiObject {
  return { apiVersion, kind, metadata, ...rest };
}

export function nodeOf(index: number, revision = 0): ApiObject {
  const name = `node-${index}`;
  const labels = {
    "kubernetes.io/hostname": name,
    "kubernetes.io/os": "linux",
    "topology.kubernetes.io/zone": `zone-${index % ZONES}`,
    pool: `pool-${index % POOLS}`,
    revision: String(revision),
  };
  const metadata = { name, labels };
  return object("v1", "Node", metadata, {
    status: {
      allocatable: { cpu: "32", memory: "128Gi", pods: "110" },
      conditions: [{ type: "Ready", status: "True", lastHeartbeatTime: new Date().toISOString() }],
    },
  });
}

/** Of four applications, one keeps its replicas on different nodes, one spreads them, and one may run in any pool. */
function podSpecOf(app: number, name: string): object {
  const labelSelector = { matchLabels: labelsOf(name) };
  const apart = [{ topologyKey: "kubernetes.io/hostname", labelSelector }];
  const spread = { topologyKey: "topology.kubernetes.io/zone", maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" };
  const container = {
    name: "app",
    image: `example.com/${name}:1`,
    args: ["--port=8080"],
    env: [{ name: "TOKEN", valueFrom: { secretKeyRef: { name: `app-${app}`, key: "token" } } }],
    envFrom: [{ configMapRef: { name: `app-${app}` } }],
    resources: { requests: { cpu: "250m", memory: "512Mi" }, limits: { memory: "512Mi" } },
  };
  return {
    containers: [container],
    ...(app % 4 !== 3 && { nodeSelector: { pool: `pool-${app % POOLS}` } }),
    ...(app % 4 === 0 && { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } } }),
    ...(app % 4 === 1 && { topologySpreadConstraints: [{ ...spread, labelSelector }] }),
  };
}

function deploymentOf(app: number, name = `app-${app}`, changes = {}): ApiObject {
  const template = { metadata: { labels: labelsOf(name) }, spec: { ...podSpecOf(app, name), ...changes } };
  const spec = { replicas: REPLICAS, selector: { matchLabels: labelsOf(name) }, template };
  return object("apps/v1", "Deployment", { name, namespace: namespaceOf(app) }, { spec });
}

export function podOf(index: number, nodes: number, generation = 0): ApiObject {
  const app = Math.floor(index / REPLICAS);
  const name = `app-${app}`;
  const node = ((Math.floor(app / POOLS) * REPLICAS + (index % REPLICAS)) * POOLS + (app % POOLS)) % nodes;
  const metadata = {
    name: `${name}-${index % REPLICAS}-${generation}`,
    namespace: namespaceOf(app),
    labels: labelsOf(name),
    ownerReferences: [{ apiVersion: "apps/v1", kind: "ReplicaSet", name, controller: true }],
  };
  const spec = { ...podSpecOf(app, name), nodeName: `node-${node}` };
  return object("v1", "Pod", metadata, { spec, status: { phase: "Running" } });
}

export function* clusterOf(nodes: number, pods: number): Generator<ApiObject> {
  for (let i = 0; i < NAMESPACES; i++) yield object("v1", "Namespace", { name: namespaceOf(i) });
  for (let i = 0; i < nodes; i++) yield nodeOf(i);
  for (let i = 0; i < pods; i++) yield podOf(i, nodes);
  for (let app = 0; app < pods / REPLICAS; app++) {
    const deployment = deploymentOf(app);
    const owned = {
      ...deployment.metadata,
      ownerReferences: [{ ...deployment.metadata, apiVersion: "apps/v1", kind: "Deployment" }],
    };
    yield deployment;
    yield { ...deployment, kind: "ReplicaSet", metadata: owned };
    yield object("v1", "ConfigMap", deployment.metadata, { data: { MODE: "fast" } });
    yield object("v1", "Secret", deployment.metadata, { data: { token: "eA==" } });
    yield object("v1", "Service", deployment.metadata, { spec: { selector: labelsOf(`app-${app}`) } });
  }
}

export interface Submission {
  readonly object: ApiObject;
  readonly oldObject?: ApiObject;
  readonly expected: "admitted" | "warned" | "denied";
}

/** No two are alike. Of twenty, nine are new, nine update a running one, one lacks its Secret and one fits no pool. */
export function submissionOf(index: number, apps: number): Submission {
  const [app, name] = [(index * 7 + Math.floor(index / 20)) % apps, `new-${index}`];
  const container = { name: "app", image: `example.com/app:${index}` };
  const turn = index % 20;
  if (turn === 0) return { object: deploymentOf(app, name, { nodeSelector: { pool: name } }), expected: "denied" };
  if (turn === 1) {
    const containers = [{ ...container, envFrom: [{ secretRef: { name } }] }];
    return { object: deploymentOf(app, name, { containers }), expected: "warned" };
  }
  if (turn % 2 === 0) return { object: deploymentOf(app, name), expected: "admitted" };
  const object = deploymentOf(app, undefined, { initContainers: [{ ...container, name: "migrate" }] });
  return { object, oldObject: deploymentOf(app), expected: "admitted" };
}
