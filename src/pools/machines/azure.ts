// Azure names: family, vCPUs, features and version, as in Standard_D4pds_v5.
import { own } from "../../util/json.ts";
import { type Machine, NVIDIA_GPU, times } from "./machine.ts";

const NAME = /^standard_([a-z]+?)(\d+)(?:-(\d+))?([a-z]*)(?:_(?!v\d)([a-z0-9]+))?(?:_v(\d))?$/;
/** The usual memory of each family, in GiB for each vCPU. */
const MEMORY: Record<string, number> = { b: 4, d: 4, e: 8, f: 4, l: 8 };
const SMALL_BURSTABLE_GIB: Record<string, number> = { "1ls": 0.5, "1s": 1, "1ms": 2, "2s": 4 };
/** In the Dv2 series the number in the name is a rank, not a count of vCPUs. */
const DV2_CPUS: Record<string, number> = { 1: 1, 2: 2, 3: 4, 4: 8, 5: 16 };
/** The number of GPUs, by accelerator and then by vCPUs. The V100 series does not name its accelerator. */
const GPUS: Record<string, Record<string, number>> = {
  t4: { 4: 1, 8: 1, 16: 1, 64: 4 },
  a100: { 24: 1, 48: 2, 96: 4 },
  h100: { 40: 1, 80: 2 },
  v100: { 6: 1, 12: 2, 24: 4 },
};

/** Reads a machine from its Azure size. It returns undefined if the name is unfamiliar. */
export function azureMachine(name: string): Machine | undefined {
  const [, family = "", number, constrained, features = "", accelerator, version = "1"] =
    NAME.exec(name.toLowerCase()) ?? [];
  if (number === undefined) return undefined;
  const cpus = Number(constrained ?? number);
  if (family === "nc") {
    const counts = own(GPUS, accelerator ?? (version === "3" ? "v100" : ""));
    return { arch: "amd64", cpus, accelerators: [{ resource: NVIDIA_GPU, count: own(counts, number) }] };
  }
  if (/^ds?$/.test(family) && Number(version) < 3) {
    const ranked = own(DV2_CPUS, number);
    return { arch: "amd64", cpus: ranked, memoryGiB: times(ranked, 3.5), accelerators: [] };
  }
  if (own(MEMORY, family) === undefined) return undefined;
  const memoryGiB = memoryOf(family, Number(number), features, Number(version));
  return { arch: features.includes("p") ? "arm64" : "amd64", cpus, memoryGiB, accelerators: [] };
}

function memoryOf(family: string, cpus: number, features: string, version: number): number | undefined {
  if (family === "b" && version === 1) return own(SMALL_BURSTABLE_GIB, `${cpus}${features}`) ?? cpus * 4;
  if (family === "f" && version < 3) return cpus * 2;
  // Tiny, low and large memory.
  if (family === "b" && features.includes("t")) return cpus / 2;
  if (family !== "e" && family !== "l" && features.includes("l")) return cpus * 2;
  if (family === "f" && features.includes("m")) return cpus * 8;
  const share = times(cpus, own(MEMORY, family));
  // The largest sizes of a series get what the host has, which the name does not tell.
  const isLargest =
    (family === "e" && cpus >= (version < 5 ? 64 : 80)) ||
    (features.includes("p") && version === 5 && (share ?? 0) > 208);
  return isLargest ? undefined : share;
}
