// The attributes that a provider computes and that follow from the configuration, for others to refer to.
import { own } from "../../../util/json.ts";
import { decodeYaml } from "./decode.ts";
import { encodeYaml } from "./encode.ts";
import { evaluate } from "./evaluate.ts";
import { rendered } from "./functions/content.ts";
import type { Scope } from "./scope.ts";
import { piecesOf } from "./text.ts";
import {
  entry,
  knownText,
  list,
  type Obj,
  object,
  scalar,
  text,
  textOrPlaceholder,
  unknown,
  type Value,
  valueIn,
  weightOf,
  withEntries,
} from "./value.ts";

type Computed = Readonly<Record<string, Value | undefined>>;

export function withComputed(type: string, args: Obj, scope: Scope): Obj {
  const compute =
    own(BY_TYPE, type) ?? (type.replace(/^data\./, "").startsWith("kubernetes_") ? typedObject : undefined);
  const computed = Object.entries(compute?.(args, scope, type) ?? {});
  return withEntries(
    args,
    computed.flatMap(([name, value]) => (value ? [entry(name, value)] : [])),
  );
}

function typedObject(args: Obj, _: Scope, type: string): Computed {
  const { at, address = "" } = args;
  const secrets = /_secret(_v1)?(_data)?$/.test(type) && {
    data: unknown(`${address}.data`, at),
    binary_data: unknown(`${address}.binary_data`, at),
  };
  const [metadata, name] = [valueIn(args, "metadata", 0), valueIn(args, "metadata", 0, "name")];
  if (metadata?.kind !== "object" || !name) return { ...secrets };
  if (/_(namespace|class|cluster_role(_binding)?|persistent_volume)(_v1)?$/.test(type)) return { id: name };
  const namespace = valueIn(metadata, "namespace") ?? scalar("default", at);
  return {
    ...secrets,
    id: text([...piecesOf(namespace), { text: "/", at }, ...piecesOf(name)], at),
    metadata: list([withEntries(metadata, [entry("namespace", namespace)])], at),
  };
}

/** The API server adds fields at any depth. */
function asStored(value: Value, address: string): Value {
  if (value.kind !== "object") return value;
  const entries = [...value.entries].map(([key, child]) => entry(key, asStored(child.value, `${address}.${key}`)));
  return { ...withEntries(value, entries), address };
}

function documentsOf(content: Value | undefined, { budget }: Scope): readonly Value[] | undefined {
  if (content?.kind !== "string") return undefined;
  budget.spend(weightOf(content));
  const { documents, fault } = decodeYaml(content);
  return fault ? undefined : documents;
}

/** What the kubectl provider's data sources make of YAML texts. */
function splitManifests(texts: readonly (Value | undefined)[], { at }: Obj, scope: Scope): Computed {
  const decoded = texts.map((content) => documentsOf(content, scope));
  if (decoded.includes(undefined)) return {};
  const manifests = decoded.flatMap((documents = []) =>
    documents.map((document) => {
      const [apiVersion, kind, namespace, name] = [
        ["apiVersion"],
        ["kind"],
        ["metadata", "namespace"],
        ["metadata", "name"],
      ].map((path) => textOrPlaceholder(valueIn(document, ...path)) ?? "");
      const link = [apiVersion?.includes("/") ? "/apis" : "/api", apiVersion, namespace && `namespaces/${namespace}`];
      const key = [...link, `${kind?.toLowerCase() ?? ""}s`, name].filter((part) => part).join("/");
      return entry(key, text(encodeYaml(document), at));
    }),
  );
  return {
    documents: list(
      manifests.map(([, { value }]) => value),
      at,
    ),
    manifests: object(manifests, at),
  };
}

function filesMatching(args: Obj, { files }: Scope): string[] | undefined {
  const pattern = knownText(valueIn(args, "pattern"));
  return pattern === undefined ? undefined : files.matching(".", pattern);
}

const variablesOf = (args: Obj): Value => {
  const [given, hidden] = [valueIn(args, "vars") ?? object([], args.at), valueIn(args, "sensitive_vars")];
  return hidden && given.kind === "object" ? { ...given, rest: unknown("sensitive_vars", args.at) } : given;
};

const BY_TYPE: Readonly<Record<string, (args: Obj, scope: Scope, type: string) => Computed>> = {
  kubernetes_manifest(args) {
    const manifest = valueIn(args, "manifest");
    return { object: manifest && asStored(manifest, `${args.address ?? ""}.object`) };
  },
  kubectl_manifest(args, scope) {
    const [manifest] = documentsOf(valueIn(args, "yaml_body"), scope) ?? [];
    const namespace = valueIn(args, "override_namespace") ?? valueIn(manifest, "metadata", "namespace");
    return { name: valueIn(manifest, "metadata", "name"), kind: valueIn(manifest, "kind"), namespace };
  },
  helm_release: (args) => ({
    id: valueIn(args, "name"),
    namespace: valueIn(args, "namespace") ?? scalar("default", args.at),
  }),
  terraform_data: (args) => ({ output: valueIn(args, "input") }),
  "data.local_file"(args, { files }) {
    const path = knownText(valueIn(args, "filename"));
    return { content: path === undefined ? undefined : files.read(path, args.at) };
  },
  "data.template_file"(args, scope) {
    const template = valueIn(args, "template");
    const isFile = template && scope.files.template(template);
    return { rendered: isFile && rendered(template, variablesOf(args), { scope, evaluate }) };
  },
  "data.kubectl_file_documents": (args, scope) => splitManifests([valueIn(args, "content")], args, scope),
  "data.kubectl_filename_list"(args, scope) {
    const paths = filesMatching(args, scope);
    return {
      matches:
        paths &&
        list(
          paths.map((path) => scalar(path, args.at)),
          args.at,
        ),
    };
  },
  "data.kubectl_path_documents"(args, scope) {
    const isTemplate = knownText(valueIn(args, "disable_template")) !== "true";
    const texts = filesMatching(args, scope)?.map((path) => {
      const content = scope.files.read(path, args.at);
      return isTemplate ? rendered(content, variablesOf(args), { scope, evaluate }) : content;
    });
    return texts ? splitManifests(texts, args, scope) : {};
  },
};
