// The StorageClass that a claim gets.
import type { PersistentVolumeClaim } from "../../kube/api.ts";
import { compareText } from "../../util/collections.ts";
import type { Path } from "../../util/json.ts";
import { annotationOf, type ResourceOf } from "../../kube/resource.ts";
import type { Cluster } from "../cluster.ts";

export const CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class";
export const DEFAULT_CLASS_ANNOTATION = "storageclass.kubernetes.io/is-default-class";

/** The class that the claim asks for, and where. An undefined name asks for the default class. */
export function requestedClass({ metadata, spec }: PersistentVolumeClaim): { name: string | undefined; path: Path } {
  const annotated = metadata?.annotations?.[CLASS_ANNOTATION];
  if (annotated !== undefined) return { name: annotated, path: ["metadata", "annotations", CLASS_ANNOTATION] };
  return { name: spec?.storageClassName, path: ["spec", "storageClassName"] };
}

/** Of several, the newest; one that is yet to be created is newer than any. */
export function defaultClass(cluster: Cluster): ResourceOf<"StorageClass"> | undefined {
  const annotations = [DEFAULT_CLASS_ANNOTATION, "storageclass.beta.kubernetes.io/is-default-class"];
  const created = ({ body }: ResourceOf<"StorageClass">): string => body.metadata?.creationTimestamp ?? "~";
  return cluster
    .all("StorageClass")
    .filter((storageClass) => annotations.some((key) => annotationOf(storageClass, key) === "true"))
    .sort((a, b) => compareText(created(b), created(a)))[0];
}
