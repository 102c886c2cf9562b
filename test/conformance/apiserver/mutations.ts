// Every way of changing one field of an object: removing it, renaming it, repeating it or giving it another value.
import { formatPath, valueAt } from "../../../src/util/json.ts";
import { servedKind } from "../../../src/kube/schema.ts";
import { builtInShape, shapeAt } from "../../../src/apiserver/validation/shape.ts";

const NUMBERS = [-1, 0, 1, 3, 101, 644, 70000, 0.5, 2 ** 31];
const TEXTS = ["", "other", "Not_Valid", "a.b", "a/b", "a b", "/root", "../up", "80", "0%", "150%", "x".repeat(64)];
const OTHER_TYPES = [true, 7, "text", [], {}, null];
const QUANTITIES = ["1m", "-1", "0", "1.5", "3Gi", "1e3", "Mi", "1K", "5GB", " 2 ", "1e", ".5", "1.2.3"];
const SCHEDULES =
  "@daily|@sometimes|@every 1h|@every day|* * * *|0 0 * * * *|60 * * * *|0 0 0 * *|0 0 * * 7|*/0 * * * *|5-1 * * * *|? ? ? ? ?|5/10 * * * *|0 0 L * *|0 0 * * MON-FRI|1,,2 * * * *|1-2-3 * * * *|TZ=UTC 0 0 * * *";
/** Values that are right somewhere, by the name of the field. */
const CHOICES = {
  schedule: SCHEDULES.split("|"),
  timeZone: [
    "UTC",
    "Etc/GMT+1",
    "Local",
    "Mars/Olympus",
    "America/Port-au-Prince",
    "Asia/Ho_Chi_Minh",
    "Africa/Dar_es_Salaam",
    "+01:00",
  ],
  operator: ["In", "NotIn", "Exists", "DoesNotExist", "Equal", "Gt"],
  type: [
    "Recreate",
    "OnDelete",
    "ClusterIP",
    "NodePort",
    "ExternalName",
    "RuntimeDefault",
    "Pod",
    "Opaque",
    "kubernetes.io/basic-auth",
  ],
  restartPolicy: ["Always", "Never", "OnFailure"],
  effect: ["NoSchedule", "NoExecute"],
  fieldPath: ["metadata.labels['a']", "metadata.labels", "status.podIP", "status.phase", "spec.host"],
  mountPropagation: ["Bidirectional"],
  whenUnsatisfiable: ["ScheduleAnyway"],
  kind: ["Role", "User"],
};
const SAMPLES = { string: "other", boolean: true, int32: 2, int64: 2, "int-or-string": 1, quantity: "1" };
/** Fields that the cluster writes, or that say where the object goes. */
const LEFT_ALONE = /^(apiVersion|kind|status|metadata\.(?!name$|labels|annotations|finalizers))/;

function* pathsOf(value, path = []) {
  if (path.length > 0 && LEFT_ALONE.test(formatPath(path))) return;
  yield path;
  if (typeof value !== "object") return;
  for (const [key, child] of Object.entries(value)) yield* pathsOf(child, [...path, Array.isArray(value) ? +key : key]);
}

function* editsAt(seed, path) {
  const root = builtInShape(servedKind(seed.apiVersion, seed.kind)?.type ?? "any");
  const [value, key, shape] = [valueAt(seed, ...path), path.at(-1), shapeAt(root, path)];
  for (const field of shape?.fields ?? []) {
    const child = shape.child(field);
    const sample = child.form === "struct" ? {} : SAMPLES[child.name];
    if (field in value || sample === undefined || LEFT_ALONE.test(formatPath([...path, field]))) continue;
    yield [`add ${field}`, (parent) => ((path.length > 0 ? parent[key] : parent)[field] = sample)];
  }
  if (path.length === 0) return;
  yield ["remove", (parent) => (Array.isArray(parent) ? parent.splice(key, 1) : delete parent[key])];
  if (typeof key === "number") yield ["repeat", (parent) => parent.push(value)];
  else {
    for (const name of [key.slice(0, -1), `${key} x`])
      yield [`rename to ${name}`, (parent) => ((parent[name] = value), delete parent[key])];
  }
  const own = shape?.name === "quantity" ? QUANTITIES : typeof value === "string" ? TEXTS : [];
  const numbers = typeof value === "number" || shape?.name === "int-or-string" ? NUMBERS : [];
  const isInMap = typeof key === "string" && shapeAt(root, path.slice(0, -1))?.form !== "struct";
  // What a null in a map means depends on the applier; kubectl's way is tested by itself.
  const others = OTHER_TYPES.filter((other) => other !== null || !isInMap);
  for (const other of [...own, ...numbers, ...others, ...(CHOICES[key] ?? [])]) {
    if (other !== value) yield [`set to ${JSON.stringify(other)}`, (parent) => (parent[key] = other)];
  }
}

export function mutationsOf(seed) {
  return [...pathsOf(seed)].flatMap((path) =>
    [...editsAt(seed, path)].map(([what, edit]) => ({
      title: `${seed.kind}/${seed.metadata.name} ${formatPath(path)}: ${what}`,
      seed,
      make() {
        const object = structuredClone(seed);
        edit(valueAt(object, ...path.slice(0, -1)));
        return object;
      },
    })),
  );
}
