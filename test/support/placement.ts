import { explain } from "../../src/explain.ts";
import { container, node, object } from "./objects.ts";
import { brief, lintFiles, project } from "./project.ts";

export const HOST = "kubernetes.io/hostname";
export const ZONE = "topology.kubernetes.io/zone";
const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

export const nodes = (count, fields = {}) => Array.from({ length: count }, (_, i) => node(`n${i + 1}`, fields));
export const inZone = (name, zone, { labels, ...fields } = {}) =>
  node(name, { labels: { [ZONE]: zone, ...labels }, ...fields });
export const taint = (key, value, effect = "NoSchedule") => ({ key, value, effect });

export const cpu = (amount, fields) => ({
  containers: [container({ resources: { requests: { cpu: amount } }, ...fields })],
});
export const hostPort = (port, fields) => ({
  containers: [container({ ports: [{ containerPort: 80, hostPort: port, ...fields }] })],
});
export const term = (app, topologyKey = HOST, fields) => ({
  topologyKey,
  labelSelector: { matchLabels: { app } },
  ...fields,
});
export const apart = (...terms) => ({ affinity: { podAntiAffinity: { [REQUIRED]: terms } } });
export const near = (...terms) => ({ affinity: { podAffinity: { [REQUIRED]: terms } } });
export const nodeTerms = (...terms) => ({ affinity: { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: terms } } } });
export const expression = (key, operator, ...values) => ({
  matchExpressions: [{ key, operator, ...(values.length > 0 && { values }) }],
});
export const spread = (app, topologyKey, fields) => ({
  topologySpreadConstraints: [{ maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", ...term(app, topologyKey), ...fields }],
});

/** A running pod of the Deployment `app`. */
export function running(app, nodeName, podSpec = {}, { metadata, owner = "ReplicaSet", ...rest } = {}) {
  const ownerReferences = [{ apiVersion: "apps/v1", kind: owner, name: owner === "ReplicaSet" ? `${app}-abc` : app }];
  return object("v1", "Pod", `${app}-abc-${nodeName}`, {
    metadata: { labels: { app, "pod-template-hash": "abc" }, ownerReferences, ...metadata },
    spec: { containers: [container()], nodeName, ...podSpec },
    ...rest,
  });
}

export const mounting = (claimName) => ({ volumes: [{ name: "data", persistentVolumeClaim: { claimName } }] });
export const claimSpec = (fields) => ({
  accessModes: ["ReadWriteOnce"],
  resources: { requests: { storage: "10Gi" } },
  ...fields,
});
export const claim = (name, spec, rest) =>
  object("v1", "PersistentVolumeClaim", name, { spec: claimSpec(spec), ...rest });
export const storageClass = (name, fields) =>
  object("storage.k8s.io/v1", "StorageClass", name, {
    provisioner: "disk.example.com",
    volumeBindingMode: "WaitForFirstConsumer",
    ...fields,
  });
export const manualClass = (name, fields) =>
  storageClass(name, { provisioner: "kubernetes.io/no-provisioner", ...fields });

export function volume(name, where, { metadata, ...spec } = {}) {
  const nodeAffinity = where && { required: { nodeSelectorTerms: [expression(where[0], "In", where[1])] } };
  const csi = { driver: "disk.example.com", volumeHandle: name };
  return object("v1", "PersistentVolume", name, {
    metadata,
    spec: { accessModes: ["ReadWriteOnce"], capacity: { storage: "10Gi" }, csi, nodeAffinity, ...spec },
  });
}

export function bound(name, where, spec = {}) {
  const { accessModes = ["ReadWriteOnce"] } = spec;
  return [
    volume(`pv-${name}`, where, { claimRef: { namespace: "default", name }, ...spec }),
    claim(name, { volumeName: `pv-${name}`, accessModes }, { status: { phase: "Bound" } }),
  ];
}

function filesOf(manifests, { snapshot, pools }) {
  return {
    "manifests/app.yaml": [manifests].flat(),
    ...(snapshot && { "snapshot.yaml": snapshot.flat(2) }),
    ...(pools && { ".k8s-placement-lint.yaml": { nodePools: pools } }),
  };
}

export async function check(manifests, { snapshot, pools, ...options } = {}) {
  const report = await lintFiles(filesOf(manifests, { snapshot, pools }), { paths: ["manifests"], ...options });
  return { ...report, brief: brief(report), first: report.findings[0] };
}

export const found = async (manifests, options) => (await check(manifests, options)).brief;

export function explained(manifests, { snapshot, pools, ...options } = {}) {
  const cwd = project(filesOf(manifests, { snapshot, pools }));
  return explain({ cwd, paths: ["manifests"], snapshot: snapshot ? ["snapshot.yaml"] : [], ...options });
}
