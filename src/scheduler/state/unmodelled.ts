// Finds what decides a pod's place but cannot be simulated: other schedulers, gates, DRA and placeholders.
import { formatPath, type Path, startsWithPath } from "../../util/json.ts";
import { type Field, fieldOf } from "../../kube/resource.ts";
import type { Workload } from "../../kube/workload.ts";

interface Unmodelled {
  readonly at: Field;
  /** The reason, worded to follow the workload's name in a message. */
  readonly why: string;
  /** The simulation says nothing about this pod, not even when it finds no node. */
  readonly isTotal: boolean;
}

export function unmodelledIn(workload: Workload): Unmodelled | undefined {
  const { schedulerName, schedulingGates, resourceClaims, nodeName } = workload.spec;
  if (schedulerName && schedulerName !== "default-scheduler" && !nodeName) {
    return { at: workload.at("schedulerName"), why: `it is placed by the scheduler ${schedulerName}`, isTotal: true };
  }
  if (schedulingGates?.[0]) {
    const why = `it waits for a controller to lift the scheduling gate ${schedulingGates[0].name ?? ""}`;
    return { at: workload.at("schedulingGates", 0), why, isTotal: true };
  }
  if (!resourceClaims?.[0]) return undefined;
  return {
    at: workload.at("resourceClaims", 0),
    why: "it claims devices, which a DRA driver allocates",
    isTotal: false,
  };
}

const DECIDING = ["nodeName", "nodeSelector", "affinity", "topologySpreadConstraints", "resources", "overhead"];

/** Finds a placeholder in a field that could rule nodes out. */
export function placeholderIn(workload: Workload): Unmodelled | undefined {
  const { resource } = workload;
  if (resource.unknown.length === 0) return undefined;
  const spec = workload.at().path;
  const decides = (path: Path): boolean => {
    const [field, , inContainer] = path.slice(spec.length);
    if (path.includes("preferredDuringSchedulingIgnoredDuringExecution") || !startsWithPath(path, spec)) return false;
    return DECIDING.includes(String(field)) || (/containers$/i.test(String(field)) && inContainer === "resources");
  };
  const path = resource.unknown.find(decides);
  const why = path && `${formatPath(path.slice(spec.length))} is filled in later`;
  return path && why ? { at: fieldOf(resource, ...path), why, isTotal: false } : undefined;
}
