// Compute Engine names: series, class and vCPUs, as in n2-highmem-8.
import { own } from "../../util/json.ts";
import { type Machine, NVIDIA_GPU, times } from "./machine.ts";

const PLAIN_SERIES = /^(e2|n1|n2d?|n4[ad]?|c2d?|c3d?|c4[ad]?|t2[ad])$/;
const ARM_SERIES = ["t2a", "c4a", "n4a"];
/** The most memory that each class has, in GiB for each vCPU. */
const MEMORY: Record<string, number> = { standard: 4, highmem: 8, highcpu: 2 };
const SMALL_MEMORY: Record<string, number> = {
  "n1-standard": 3.75,
  "n1-highmem": 6.5,
  "n1-highcpu": 0.9,
  "e2-highcpu": 1,
  "n2-highcpu": 1,
  "n2d-highcpu": 1,
  "c4-standard": 3.75,
  "c4-highmem": 7.75,
  "c4d-highcpu": 1.875,
  "c4d-standard": 3.875,
  "c4d-highmem": 7.875,
};
/** The memory of these does not follow from their class. */
const IRREGULAR = /-metal$|^n2-highmem-128$|^c3d-highcpu-(30|60|90|180|360)$/;
const SHARED_CORE_GIB: Record<string, number> = { "e2-micro": 1, "e2-small": 2, "e2-medium": 4 };
const L4_COUNTS: Record<string, number> = { 24: 2, 48: 4, 96: 8 };

export function isSharedCore(name: string): boolean {
  return own(SHARED_CORE_GIB, name) !== undefined;
}

/** Reads a machine from its Compute Engine type. It returns undefined if the name is unfamiliar. */
export function gcpMachine(name: string): Machine | undefined {
  if (isSharedCore(name)) return { arch: "amd64", cpus: 2, memoryGiB: own(SHARED_CORE_GIB, name), accelerators: [] };
  const [, gpuSeries, gpus] = /^(a[234])-(?:high|mega|ultra|edge)gpu-(\d+)g$/.exec(name) ?? [];
  if (gpuSeries) return { arch: "amd64", accelerators: [{ resource: NVIDIA_GPU, count: Number(gpus) }] };

  const [, series = "n1", kind = "", count, mebibytes] =
    /^(?:(\w+)-)?(standard|highmem|highcpu|custom)-(\d+)(?:-(\d+))?(?:-ext|-lssd|-metal)?$/.exec(name) ?? [];
  if (count === undefined || !(PLAIN_SERIES.test(series) || series === "g2")) return undefined;
  const cpus = Number(count);
  const ratio = IRREGULAR.test(name) ? undefined : (own(SMALL_MEMORY, `${series}-${kind}`) ?? own(MEMORY, kind));
  const l4 = { resource: NVIDIA_GPU, model: "nvidia-l4", count: own(L4_COUNTS, count) ?? 1 };
  return {
    arch: ARM_SERIES.includes(series) ? "arm64" : "amd64",
    cpus,
    memoryGiB: mebibytes === undefined ? wholeGiB(series, times(cpus, ratio)) : Number(mebibytes) / 1024,
    accelerators: series === "g2" ? [l4] : [],
  };
}

function wholeGiB(series: string, share: number | undefined): number | undefined {
  return share !== undefined && series.startsWith("c4") ? Math.floor(share) : share;
}
