// The Flux Operator's ResourceSet, which applies templates of any kind once for each of its inputs.
import { isNamespaced } from "../../kube/identity.ts";
import { type Path, textAt } from "../../util/json.ts";
import type { Resource } from "../../kube/resource.ts";
import { isUnknown, unknownValue } from "../../kube/unknown.ts";
import { itemsAt, namedAt, onlyIf, type Producer, type Product } from "./product.ts";

type Read = (field: "kind" | "name" | "namespace") => string | undefined;

export const resourceSet: Producer = {
  makes: "the objects that its templates name; a name that comes from an input is not checked",
  types: ["ResourceSet.fluxcd.controlplane.io"],
  *products(resource) {
    for (const path of itemsAt(resource, "spec", "resources")) {
      yield productOf(resource, path, (field) =>
        textAt(resource.body, ...path, ...(field === "kind" ? [] : ["metadata"]), field),
      );
    }
    const path = ["spec", "resourcesTemplate"];
    for (const text of textAt(resource.body, ...path)?.split(/^---/m) ?? []) {
      // It is not YAML until it is rendered, so the first line of the usual depth stands for each field.
      const pattern = (field: string): RegExp => new RegExp(`^${field === "kind" ? "" : " {2}"}${field}: *(.*)`, "m");
      yield productOf(resource, path, (field) =>
        pattern(field)
          .exec(text)?.[1]
          ?.trim()
          .replace(/^["']|["']$/g, ""),
      );
    }
  },
};

function productOf(resource: Resource, path: Path, read: Read): Product | undefined {
  const [type, name, namespace] = (["kind", "name", "namespace"] as const).map((field) =>
    read(field)?.replace(/<<.*>>/, unknownValue("input")),
  );
  if (!type || !name) return undefined;
  return namedAt(resource, path, {
    type,
    name,
    namespace: isNamespaced(type) ? (namespace ?? resource.namespace) : undefined,
    ...onlyIf(!isUnknown(name) && !isUnknown(namespace), {
      reason: "may make it from one of its inputs",
      help: "check that the ResourceSet has an input for it",
      unsure: true,
    }),
  });
}
