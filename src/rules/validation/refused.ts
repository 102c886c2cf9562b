import type { Resource } from "../../kube/resource.ts";

/** Whether the API server would refuse the object for a fault of its own, which a validation rule reports. */
export function isRefused(resource: Resource): boolean {
  return resource.source === "manifest" && resource.problems.some(({ problem }) => problem !== "unknown-field");
}
