// Creating, listing and deleting objects on a test control plane.

const pluralOf = (kind) => kind.toLowerCase() + (kind.endsWith("s") ? "es" : "s");

export function collectionOf({ apiVersion, kind, metadata }) {
  const namespace = metadata?.namespace ? `/namespaces/${metadata.namespace}` : "";
  return `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}${namespace}/${pluralOf(kind)}`;
}

export const pathOf = (object) => `${collectionOf(object)}/${object.metadata.name}`;

export async function call(plane, method, path, body) {
  const reply = await plane.api(method, path, body);
  if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.body.message ?? reply.body}`);
  return reply.body;
}

/** Only a Node keeps the status that it is created with. */
export async function create(plane, object) {
  const created = await call(plane, "POST", collectionOf(object), object);
  if (!object.status || object.kind === "Node") return created;
  return call(plane, "PATCH", `${pathOf(object)}/status`, { status: object.status });
}

/** As `kubectl get -A` prints them. */
export async function list(plane, apiVersion, kind) {
  const { items } = await call(plane, "GET", collectionOf({ apiVersion, kind }));
  return items.map((item) => ({ apiVersion, kind, ...item, metadata: { ...item.metadata, managedFields: undefined } }));
}

export function removeAll(plane, apiVersion, kind, { namespace, labels = "" } = {}) {
  const path = collectionOf({ apiVersion, kind, metadata: { namespace } });
  return call(plane, "DELETE", `${path}?labelSelector=${labels}`, { gracePeriodSeconds: 0 });
}
