// Describes what an instance name tells of a machine, and the most that a node on it can allocate.
import type { Field } from "../../kube/resource.ts";
import type { Size } from "../pool.ts";

export const NVIDIA_GPU = "nvidia.com/gpu";
export const AMD_GPU = "amd.com/gpu";
export const NEURON = "aws.amazon.com/neuron";

export interface Accelerator {
  readonly resource: string;
  readonly count?: number | undefined;
  readonly model?: string | undefined;
}

/** What is known of a machine. A field that is left out is unknown. */
export interface Machine {
  readonly arch?: "amd64" | "arm64" | undefined;
  readonly cpus?: number | undefined;
  readonly memoryGiB?: number | undefined;
  readonly accelerators?: readonly Accelerator[] | undefined;
}

const MEBIBYTE = 2 ** 20;
const ACCELERATOR = /^(nvidia\.com\/|amd\.com\/|aws\.amazon\.com\/neuron)/;

/**
 * With `reserves`, the kubelet keeps back at least what EKS, GKE and AKS do by default. In any case the kernel and the
 * eviction threshold take some memory.
 */
export function sizeOf({ cpus, memoryGiB, accelerators }: Machine, reserves: boolean, at?: Field): Size | undefined {
  if (cpus === undefined && memoryGiB === undefined && !accelerators) return undefined;
  const amounts = new Map<string, number>();
  if (cpus !== undefined) amounts.set("cpu", cpus * 1000 - (reserves ? reservedMillicores(cpus) : 0));
  if (memoryGiB !== undefined) {
    amounts.set("memory", Math.max(0, Math.floor(memoryGiB * 1024 * 0.985) - (reserves ? 355 : 100)) * MEBIBYTE);
  }
  for (const { resource, count } of accelerators ?? []) if (count !== undefined) amounts.set(resource, count);
  // A vendor's plugin may offer a device under further names, such as nvidia.com/mig-1g.5gb.
  const vendors = accelerators?.map(({ resource }) => resource.split("/")[0]);
  const lacks = (resource: string): boolean =>
    ACCELERATOR.test(resource) && vendors?.includes(resource.split("/")[0]) === false;
  return { amounts, isUpperBound: true, lacks, at };
}

/** The kubelet reserves 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest. */
function reservedMillicores(cpus: number): number {
  const within = (from: number, to: number): number => Math.max(0, Math.min(cpus, to) - from);
  return Math.floor(60 * within(0, 1) + 10 * within(1, 2) + 5 * within(2, 4) + 2.5 * within(4, Infinity));
}

export function times(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? undefined : a * b;
}
