// The smallest valid objects, for tests to add to.

export function object(apiVersion, kind, name, { metadata, ...rest } = {}) {
  return { apiVersion, kind, metadata: { name, ...metadata }, ...rest };
}

export function container(fields = {}) {
  return { name: "app", image: "example.com/app:1", ...fields };
}

export function podTemplate(name, podSpec = {}) {
  return { metadata: { labels: { app: name } }, spec: { containers: [container()], ...podSpec } };
}

/** A Deployment, or with `kind` a StatefulSet, DaemonSet or ReplicaSet. Its pods have the label `app: <name>`. */
export function deployment(name, podSpec = {}, { kind = "Deployment", metadata, ...spec } = {}) {
  const selector = { matchLabels: { app: name } };
  return object("apps/v1", kind, name, { metadata, spec: { ...spec, selector, template: podTemplate(name, podSpec) } });
}

export function job(name, podSpec = {}, { metadata, ...spec } = {}) {
  const template = podTemplate(name, { restartPolicy: "Never", ...podSpec });
  return object("batch/v1", "Job", name, { metadata, spec: { ...spec, template } });
}

export function pod(name, podSpec = {}, metadata = {}) {
  return object("v1", "Pod", name, { metadata, spec: podTemplate(name, podSpec).spec });
}

export function configMap(name, data = {}, metadata = {}) {
  return object("v1", "ConfigMap", name, { metadata, data });
}

export function secret(name, stringData = {}, metadata = {}) {
  return object("v1", "Secret", name, { metadata, stringData });
}

export function node(name, { labels, allocatable, conditions = [{ type: "Ready", status: "True" }], ...spec } = {}) {
  const size = { cpu: "4", memory: "16Gi", pods: "110", ...allocatable };
  return object("v1", "Node", name, {
    metadata: { labels: { "kubernetes.io/hostname": name, "kubernetes.io/os": "linux", ...labels } },
    spec,
    status: { allocatable: size, capacity: size, conditions },
  });
}
