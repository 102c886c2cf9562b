// The Namespace that a deployer makes from labels and annotations in its own settings.
import type { Origin } from "../../kube/origin.ts";
import { createResource, type Field, type Resource } from "../../kube/resource.ts";
import { isObject } from "../../util/json.ts";
import type { Rendered } from "../rendering/rendered.ts";

/** A Namespace among the manifests takes its place. `at` is where the settings are written. */
export function managedNamespace(name: string, metadata: unknown, at: Field, { resources }: Rendered): Resource[] {
  if (!isObject(metadata) || resources.some((it) => it.type === "Namespace" && it.name === name)) return [];
  const origin: Origin = {
    file: at.origin.file,
    syntax: at.origin.syntax,
    locate: (inner, part) => at.origin.locate([...at.path, ...inner.slice(1)], part),
  };
  const body = { apiVersion: "v1", kind: "Namespace", metadata: { ...structuredClone(metadata), name } };
  return [createResource(body, { origin, source: "manifest", namespace: name })];
}
