// KSOPS generators. SOPS leaves a Secret's name and keys in clear text, so the plugin need not run.
import { basename } from "node:path";
import { fixedOrigin } from "../../kube/origin.ts";
import { annotationOf, createResource, type Field, type Resource } from "../../kube/resource.ts";
import { isUnknown, unknownValue } from "../../kube/unknown.ts";
import { listAt, objectAt, textAt, textsAt, valueAt } from "../../util/json.ts";
import { SourceText } from "../../yaml/source-text.ts";
import { LoadContext } from "../context.ts";
import { opacityOf } from "../manifests/opaque.ts";
import { readManifests } from "../manifests/read.ts";

export function isKsops(config: unknown): boolean {
  return textAt(config, "kind") === "ksops" && textAt(config, "apiVersion")?.startsWith("viaduct.ai/") === true;
}

/** The files that the generators decrypt, and the Secrets that they make. Undefined if some of it cannot be read. */
export function ksopsObjects(
  configs: readonly unknown[],
  directory: string,
  at: Field,
  context: LoadContext,
): { resources: Resource[]; uses: string[] } | undefined {
  const { workspace, settings } = context;
  const uses: string[] = [];
  const read = (written: string): SourceText | undefined => {
    uses.push(workspace.resolve(directory, written));
    return workspace.tryRead(uses.at(-1) ?? "");
  };
  const whole = configs
    .flatMap((config) => textsAt(config, "files"))
    .map((file) => {
      const source = read(file);
      return source && !opacityOf(source.text) ? readManifests(source, settings).resources : [];
    });
  const assembled = configs
    .flatMap((config) => listAt(config, "secretFrom"))
    .map((entry) => {
      const files = [...textsAt(entry, "files"), ...textsAt(entry, "binaryFiles")].map((it) =>
        it.includes("=") ? it.slice(0, it.indexOf("=")) : basename(it),
      );
      const variables = textsAt(entry, "envs").flatMap((it) => read(it)?.text.match(/^(?!sops_)[\w.-]+(?==)/gm) ?? []);
      const stringData = Object.fromEntries([...files, ...variables].map((key) => [key, ""]));
      const body = {
        apiVersion: "v1",
        kind: "Secret",
        metadata: structuredClone(valueAt(entry, "metadata")),
        stringData,
      };
      return createResource(body, {
        origin: fixedOrigin(at.origin.locate(at.path)),
        source: "manifest",
        namespace: settings.namespace,
      });
    });
  if (whole.some((resources) => resources.length === 0 || resources.some(({ name }) => isUnknown(name))))
    return undefined;
  return { resources: [...whole.flat().map(asDecrypted), ...assembled], uses };
}

/** With a placeholder for each value, and without what only SOPS and the generator read. */
function asDecrypted(resource: Resource): Resource {
  const isOwn = (key: string): boolean => key !== "sops" && key !== "kustomize.config.k8s.io/needs-hash";
  const text = JSON.stringify(resource.body, (key, value: unknown) =>
    isOwn(key)
      ? typeof value === "string" && value.startsWith("ENC[")
        ? unknownValue("encrypted")
        : value
      : undefined,
  );
  return { ...resource, body: objectAt(JSON.parse(text)) };
}

/** Such an object takes the place of a base's, or adds keys to it. */
export function replacesBase(resource: Resource): boolean {
  return /^(replace|merge)$/.test(annotationOf(resource, "kustomize.config.k8s.io/behavior") ?? "");
}
