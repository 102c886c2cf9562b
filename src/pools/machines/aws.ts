// EC2 names: category, generation, attributes, a dot and a size, as in m6gd.2xlarge.
import { own } from "../../util/json.ts";
import { type Accelerator, AMD_GPU, type Machine, NEURON, NVIDIA_GPU, times } from "./machine.ts";

interface AwsMachine extends Machine {
  readonly category: string;
  readonly generation: string;
  readonly family: string;
  readonly size: string | undefined;
}

/** The most GiB for each vCPU in a category, where a family below does not say otherwise. */
const MEMORY_BY_CATEGORY: Record<string, number> = {
  a: 2,
  c: 2,
  m: 4,
  t: 4,
  r: 8,
  i: 8,
  im: 4,
  is: 6,
  d: 8,
  h: 4,
  z: 8,
  x: 32,
};
const MEMORY_BY_FAMILY: Record<string, number> = {
  c3: 1.875,
  c4: 1.875,
  c5n: 2.67,
  d2: 7.625,
  d3en: 4,
  i2: 7.625,
  i3: 7.625,
  m3: 3.75,
  r3: 7.625,
  r4: 7.625,
  x1: 15.25,
  x1e: 30.5,
  x2gd: 16,
  x2idn: 16,
  x8g: 16,
  x8i: 16,
};
/** These have less than their family's share. */
const GIB_BY_TYPE: Record<string, number> = {
  "c5n.large": 5.25,
  "c5n.xlarge": 10.5,
  "c5n.2xlarge": 21,
  "c5n.4xlarge": 42,
  "p5.48xlarge": 2048,
  "r3.large": 15,
};

interface AcceleratedFamily {
  readonly memory: number;
  readonly resource?: string;
  readonly model: string;
  /** The number of accelerators by instance size; a size that is not listed has 1. Without this map it is unknown. */
  readonly counts?: Record<string, number>;
}

const G_COUNTS = { "12xlarge": 4, "24xlarge": 4, "48xlarge": 8, metal: 8 };
const P_COUNTS = { "8xlarge": 4, "16xlarge": 8, "24xlarge": 8, "48xlarge": 8 };
const ACCELERATED: Record<string, AcceleratedFamily> = {
  g4ad: { memory: 4, resource: AMD_GPU, model: "radeon-pro-v520", counts: { "8xlarge": 2, "16xlarge": 4 } },
  g4dn: { memory: 4, model: "t4", counts: G_COUNTS },
  g5: { memory: 4, model: "a10g", counts: G_COUNTS },
  g5g: { memory: 2, model: "t4g", counts: { "16xlarge": 2, metal: 2 } },
  g6: { memory: 4, model: "l4", counts: G_COUNTS },
  g6e: { memory: 8, model: "l40s", counts: G_COUNTS },
  g6f: { memory: 4, model: "l4" },
  gr6: { memory: 8, model: "l4", counts: {} },
  p2: { memory: 15.25, model: "k80", counts: { "8xlarge": 8, "16xlarge": 16 } },
  p3: { memory: 7.63, model: "v100", counts: P_COUNTS },
  p3dn: { memory: 8, model: "v100", counts: P_COUNTS },
  p4d: { memory: 12, model: "a100", counts: P_COUNTS },
  p4de: { memory: 12, model: "a100", counts: P_COUNTS },
  p5: { memory: 16, model: "h100", counts: P_COUNTS },
  p5e: { memory: 10.67, model: "h200", counts: P_COUNTS },
  p5en: { memory: 10.67, model: "h200", counts: P_COUNTS },
  inf1: { memory: 2, resource: NEURON, model: "inferentia" },
  inf2: { memory: 4, resource: NEURON, model: "inferentia2" },
  trn1: { memory: 4, resource: NEURON, model: "trainium" },
  trn1n: { memory: 4, resource: NEURON, model: "trainium" },
};

const BURSTABLE_GIB: Record<string, number> = { nano: 0.5, micro: 1, small: 2, medium: 4 };
const FAMILY = /^([a-z]+)([1-9])([agi]?(?:b|d|db|de|dn|f|n|ne|e|en|edn|ezn|edz|z|zn)?(?:-flex)?)$/;
/** The sizes of these old instance types do not follow the naming rule. */
const IRREGULAR = /^(c1|m1|m2|t1|c4\.8xlarge|d2\.8xlarge)(\.|$)/;

/** Reads an instance type, or a family alone. It returns undefined if the name is unfamiliar. */
export function awsMachine(name: string): AwsMachine | undefined {
  const [family = "", size] = name.split(".");
  const [, category = "", generation = "", attributes = ""] = FAMILY.exec(family) ?? [];
  const accelerated = own(ACCELERATED, family);
  const memory = accelerated?.memory ?? own(MEMORY_BY_FAMILY, family) ?? own(MEMORY_BY_CATEGORY, category);
  if (memory === undefined || IRREGULAR.test(name)) return undefined;
  const burstable = category === "t" ? own(BURSTABLE_GIB, size ?? "") : undefined;
  const cpus = burstable === undefined ? cpusOfSize(size) : family === "t2" && size !== "medium" ? 1 : 2;
  return {
    category,
    generation,
    family,
    size,
    arch: family === "a1" || attributes.startsWith("g") ? "arm64" : "amd64",
    cpus,
    memoryGiB: burstable ?? own(GIB_BY_TYPE, name) ?? times(cpus, memory),
    accelerators: accelerated ? [acceleratorOf(accelerated, size)] : [],
  };
}

function acceleratorOf({ resource = NVIDIA_GPU, model, counts }: AcceleratedFamily, size?: string): Accelerator {
  return { resource, model, count: counts && size !== undefined ? (own(counts, size) ?? 1) : undefined };
}

function cpusOfSize(size = ""): number | undefined {
  const multiple = /^(\d*)xlarge$/.exec(size)?.[1] ?? /^metal-(\d+)xl$/.exec(size)?.[1];
  return multiple === undefined ? own({ medium: 1, large: 2 }, size) : 4 * Number(multiple || 1);
}

/** The most vCPUs of any instance of this size. */
export function mostCpusOfSize(size: string): number | undefined {
  return own(BURSTABLE_GIB, size) === undefined ? cpusOfSize(size) : 2;
}

/** The most GiB for each vCPU of any instance in this category, which then has no accelerator. */
export function mostMemoryOfCategory(category: string): number | undefined {
  return category === "c" ? MEMORY_BY_FAMILY.c5n : own(MEMORY_BY_CATEGORY, category);
}
