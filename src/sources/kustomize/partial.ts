// A build with a part left out. What the kustomization says about that part's objects must not fail the rest.
import { isNamedAfter } from "../../cluster/providers/doubts.ts";
import type { Resource } from "../../kube/resource.ts";
import { type JsonObject, listAt, numberAt, objectAt, textAt } from "../../util/json.ts";
import { LoadContext } from "../context.ts";
import { replacesBase } from "./ksops.ts";
import { type Layer, layersIn } from "./layers.ts";
import { patchesOf } from "./patches.ts";
import { isOfGenerator, linksIn } from "./problems.ts";

const PATCH_FIELDS = /^(patches|patchesStrategicMerge|patchesJson6902|replicas)$/i;

/**
 * The kustomization with every patch and replica count given a `target`, since Kustomize lets only such a patch match
 * nothing. `unmerged` names the generators whose object to merge into is not in the build.
 */
export function tolerant(
  value: JsonObject,
  layer: Layer,
  unmerged: ReadonlySet<string>,
  context: LoadContext,
): JsonObject {
  const patches = patchesOf(layer, context).map(({ value: patch, target }) => ({
    patch: JSON.stringify(patch),
    target: target ?? { kind: textAt(patch, "kind"), name: textAt(patch, "metadata", "name") },
  }));
  const counts = listAt(layer.kustomization.value, "replicas").map((entry) => ({
    patch: JSON.stringify([{ op: "add", path: "/spec/replicas", value: numberAt(entry, "count") }]),
    target: { kind: "Deployment|StatefulSet|ReplicaSet|ReplicationController", name: textAt(entry, "name") },
  }));
  const created = (generator: unknown): unknown =>
    unmerged.has(textAt(generator, "name") ?? "") ? { ...objectAt(generator), behavior: undefined } : generator;
  const kept = Object.entries(value)
    // A variable that is taken from an unseen object cannot be filled in.
    .filter(([key]) => !PATCH_FIELDS.test(key) && key !== "vars")
    .map(([key, field]) => [key, /Generator$/i.test(key) ? listAt(field).map(created) : field] as const);
  return { ...Object.fromEntries(kept), patches: [...patches, ...counts] };
}

/** Whether Kustomize's complaint is about objects that it has, which no part left out could settle. */
export function isOfVisibleObjects(stderr: string): boolean {
  return stderr.includes("already registered id");
}

/** The generator that Kustomize says it could not merge. */
export function unmergedGenerator(stderr: string): string | undefined {
  return /Name:"([^"]+)".*cannot merge or replace/.exec(stderr)?.[1];
}

/** Marks the keys of a generated object as not all known, if its generator lost a file or its base. */
export function withOpenKeys(resources: readonly Resource[], top: Layer, unmerged: ReadonlySet<string>): Resource[] {
  const incomplete = layersIn(top).flatMap(({ kustomization, links }) =>
    links
      .filter((link) => link.kind === "refused" && isOfGenerator(link))
      .map(({ path }) => textAt(kustomization.value, ...path.slice(0, 2), "name") ?? ""),
  );
  const replaced = linksIn(top).flatMap((link) => (link.kind === "objects" ? link.resources.filter(replacesBase) : []));
  const names = [...incomplete, ...unmerged, ...replaced.map(({ name }) => name)];
  const isOpen = ({ type, name }: Resource): boolean =>
    (type === "Secret" || type === "ConfigMap") && names.some((it) => isNamedAfter(name, it));
  return resources.map((it) => (isOpen(it) ? { ...it, unknown: [...it.unknown, ["data"]] } : it));
}
