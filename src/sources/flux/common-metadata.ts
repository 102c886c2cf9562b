import type { Resource } from "../../kube/resource.ts";
import { textMapAt, valueAt } from "../../util/json.ts";

/** `spec.commonMetadata` goes on each object itself, and never into a selector or a pod template. */
export function withCommonMetadata(resource: Resource, { body }: Resource): Resource {
  const common = valueAt(body, "spec", "commonMetadata");
  if (common === undefined) return resource;
  const { metadata } = resource.body;
  const labels = { ...metadata?.labels, ...textMapAt(common, "labels") };
  const annotations = { ...metadata?.annotations, ...textMapAt(common, "annotations") };
  return { ...resource, body: { ...resource.body, metadata: { ...metadata, labels, annotations } } };
}
