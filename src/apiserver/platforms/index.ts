import { Cluster } from "../../cluster/cluster.ts";
import type { PodSpec, Toleration } from "../../kube/api.ts";
import { decode } from "../../kube/decode.ts";
import { annotationOf, type Field, fieldOf, type ResourceOf } from "../../kube/resource.ts";
import type { Labels } from "../../kube/selector.ts";
import { isUnknown } from "../../kube/unknown.ts";
import { type JsonObject, textAt } from "../../util/json.ts";
import { memoize } from "../../util/memoize.ts";
import { aks } from "./aks.ts";
import { gke, gkeAutopilot } from "./gke.ts";
import { openShift } from "./openshift.ts";
import type { Platform } from "./platform.ts";
import { talos } from "./talos.ts";

/** The more particular first. */
const PLATFORMS: readonly Platform[] = [aks, gkeAutopilot, gke, openShift, talos];

const shownBy = memoize((nodes: readonly ResourceOf<"Node">[]) =>
  PLATFORMS.find((platform) => nodes.some((node) => platform.isShownBy(node))),
);

export function platformOf({ settings, snapshot }: Cluster): Platform | undefined {
  if (settings.platform) return PLATFORMS.find(({ name }) => name === settings.platform);
  return snapshot && shownBy(snapshot.objects.current("Node"));
}

function namespaceAnnotation(cluster: Cluster, namespace: string, key: string | undefined): Field | undefined {
  const object = key === undefined ? undefined : cluster.get("Namespace", undefined, namespace);
  return object && key !== undefined && annotationOf(object, key)
    ? fieldOf(object, "metadata", "annotations", key)
    : undefined;
}

const textOf = (field: Field | undefined): string => (field && textAt(field.resource?.body, ...field.path)) ?? "";

export function namespaceTolerations(cluster: Cluster, namespace: string): readonly Toleration[] {
  const text = textOf(namespaceAnnotation(cluster, namespace, platformOf(cluster)?.tolerationsAnnotation));
  if (text === "") return [];
  try {
    const spec: JsonObject = { tolerations: JSON.parse(text) };
    decode(spec, "PodSpec");
    return (spec as PodSpec).tolerations ?? [];
  } catch {
    // A placeholder may stand for any toleration.
    return isUnknown(text) ? [{ operator: "Exists" }] : [];
  }
}

export function namespaceNodeSelector(cluster: Cluster, namespace: string): { labels: Labels; at: Field } | undefined {
  const at = namespaceAnnotation(cluster, namespace, platformOf(cluster)?.nodeSelectorAnnotation);
  const pairs = textOf(at)
    .split(",")
    .map((pair) => pair.split("=").map((part) => part.trim()));
  return (
    at && {
      at,
      labels: Object.fromEntries(pairs.flatMap(([key, value]) => (key && value !== undefined ? [[key, value]] : []))),
    }
  );
}
