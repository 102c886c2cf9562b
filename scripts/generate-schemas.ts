// Writes schemas/kubernetes.json and src/kube/api.ts from a real API server's OpenAPI and discovery documents.
import { writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import type { ApiSchema, KindInfo, TypeName } from "../src/kube/schema.ts";
import { ControlPlane } from "./control-plane.ts";
import { KUBERNETES_VERSION } from "./tools.ts";

interface OpenApiSchema {
  readonly $ref?: string;
  readonly type?: string;
  readonly format?: string;
  readonly items?: OpenApiSchema;
  readonly additionalProperties?: OpenApiSchema;
  readonly properties?: Record<string, OpenApiSchema>;
  readonly "x-kubernetes-group-version-kind"?: { group: string; version: string; kind: string }[];
}

interface Discovery {
  readonly resources: { name: string; kind: string; namespaced: boolean; verbs: string[] }[];
}

/** The kinds that the source reads, and so has TypeScript types for. */
const TYPED_KINDS = `ClusterRole ClusterRoleBinding ConfigMap CronJob CSIDriver CSINode CSIStorageCapacity
  CustomResourceDefinition DaemonSet Deployment HorizontalPodAutoscaler Ingress Job LimitRange Namespace NetworkPolicy Node
  PersistentVolume PersistentVolumeClaim Pod PodDisruptionBudget PriorityClass ReplicaSet ReplicationController
  ResourceQuota Role RoleBinding RuntimeClass Secret Service ServiceAccount StatefulSet StorageClass
  VolumeAttachment MutatingWebhookConfiguration ValidatingWebhookConfiguration ValidatingAdmissionPolicy
  ValidatingAdmissionPolicyBinding`.split(/\s+/);

/** Types with a decoder of their own in Go. A CRD's schema is left as free JSON. */
const SPECIAL: Record<string, TypeName> = {
  Quantity: "quantity",
  IntOrString: "int-or-string",
  Time: "time",
  MicroTime: "time",
  JSONSchemaProps: "any",
};

const TYPESCRIPT: Record<string, string> = {
  string: "string",
  bytes: "string",
  time: "string",
  boolean: "boolean",
  int32: "number",
  int64: "number",
  number: "number",
  quantity: "string | number",
  "int-or-string": "string | number",
  any: "unknown",
};

const lastPart = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

function buildSchema(definitions: Record<string, OpenApiSchema>, served: Map<string, Discovery>): ApiSchema {
  const types: Record<string, Record<string, TypeName>> = {};
  const names = new Map<string, string>();

  function nameOf(definition: string): TypeName {
    const { properties } = definitions[definition] ?? {};
    const known = SPECIAL[lastPart(definition)] ?? names.get(definition);
    if (known !== undefined || !properties) return known ?? "any";
    // The first to be reached keeps the plain name; a namesake gets its group and version.
    const qualified = definition
      .split(".")
      .slice(-3)
      .map((part) => part.charAt(0).toUpperCase() + part.slice(1));
    const name = lastPart(definition) in types ? qualified.join("") : lastPart(definition);
    const fields: Record<string, TypeName> = {};
    names.set(definition, name);
    types[name] = fields;
    for (const [field, schema] of Object.entries(properties)) fields[field] = typeOf(schema);
    return name;
  }

  function typeOf(schema: OpenApiSchema): TypeName {
    if (schema.$ref) return nameOf(schema.$ref.replace("#/definitions/", ""));
    if (schema.items) return `[]${typeOf(schema.items)}`;
    if (schema.additionalProperties) return `{}${typeOf(schema.additionalProperties)}`;
    if (schema.type === "integer") return schema.format ?? "int64";
    return schema.format === "byte" ? "bytes" : (schema.type ?? "any");
  }

  const definitionOf = new Map<string, string>();
  for (const [name, definition] of Object.entries(definitions)) {
    for (const { group, version, kind } of definition["x-kubernetes-group-version-kind"] ?? []) {
      definitionOf.set(`${group ? `${group}/` : ""}${version} ${kind}`, name);
    }
  }
  const kinds: Record<string, Record<string, KindInfo>> = {};
  for (const [apiVersion, { resources }] of served) {
    for (const { name: plural, kind, namespaced } of resources) {
      const definition = definitionOf.get(`${apiVersion} ${kind}`);
      if (plural.includes("/") || !definition) continue;
      (kinds[apiVersion] ??= {})[kind] = { type: nameOf(definition), plural, namespaced };
    }
  }
  return { version: KUBERNETES_VERSION, kinds, types };
}

function typeScriptFor({ types }: ApiSchema): string {
  const reached = new Set(TYPED_KINDS);
  function spell(type: TypeName): string {
    if (type.startsWith("[]")) return `readonly (${spell(type.slice(2))})[]`;
    if (type.startsWith("{}")) return `Readonly<Record<string, ${spell(type.slice(2))}>>`;
    if (type in types) reached.add(type);
    return TYPESCRIPT[type] ?? type;
  }
  const declarations = [
    `export interface BuiltInKinds {\n${TYPED_KINDS.map((kind) => `${kind}: ${kind};`).join("\n")} }`,
  ];
  for (const name of reached) {
    const fields = Object.entries(types[name] ?? {}).map(([field, type]) => `readonly "${field}"?: ${spell(type)};`);
    declarations.push(`export interface ${name} {\n${fields.join("\n")} }`);
  }
  return `// Generated by \`npm run schemas\` from kube-apiserver ${KUBERNETES_VERSION}. Do not edit.
// Every field is optional: decoding proves a value's type, not its presence.

${declarations.join("\n\n")}`;
}

const plane = await ControlPlane.start();
try {
  const get = async <T>(path: string): Promise<T> => (await plane.api("GET", path)).body as T;
  const { definitions } = await get<{ definitions: Record<string, OpenApiSchema> }>("/openapi/v2");
  const { groups } = await get<{ groups: { versions: { groupVersion: string }[] }[] }>("/apis");
  const served = new Map([["v1", await get<Discovery>("/api/v1")]]);
  for (const { groupVersion } of groups.flatMap((group) => group.versions)) {
    served.set(groupVersion, await get<Discovery>(`/apis/${groupVersion}`));
  }
  const schema = buildSchema(definitions, served);
  writeFileSync("schemas/kubernetes.json", `${JSON.stringify(schema)}\n`);
  const filepath = "src/kube/api.ts";
  writeFileSync(filepath, await format(typeScriptFor(schema), { ...(await resolveConfig(filepath)), filepath }));
} finally {
  await plane.stop();
}
