// The label keys that Kubernetes itself gives a meaning, and ranges of label values.
import { unique } from "../util/collections.ts";
import type { Field } from "../kube/resource.ts";
import { mayEqual } from "../kube/unknown.ts";
import type { Declared } from "./declared.ts";
import type { LabelRange } from "./pool.ts";

export const OS = "kubernetes.io/os";
export const ARCH = "kubernetes.io/arch";
export const HOSTNAME = "kubernetes.io/hostname";
export const ZONE = "topology.kubernetes.io/zone";
export const REGION = "topology.kubernetes.io/region";
export const INSTANCE_TYPE = "node.kubernetes.io/instance-type";

/** Keys that a CSI driver puts on a node, with the value of the node's zone. No pool declares them. */
const csiZoneKeys: readonly string[] = [
  "topology.ebs.csi.aws.com/zone",
  "topology.ebs.csi.eks.amazonaws.com/zone",
  "topology.gke.io/zone",
  "topology.disk.csi.azure.com/zone",
];

const ALIASES = new Map([
  ["beta.kubernetes.io/os", OS],
  ["beta.kubernetes.io/arch", ARCH],
  ["beta.kubernetes.io/instance-type", INSTANCE_TYPE],
  ["failure-domain.beta.kubernetes.io/region", REGION],
  ["failure-domain.beta.kubernetes.io/zone", ZONE],
  ...csiZoneKeys.map((key): [string, string] => [key, ZONE]),
]);

/** Maps a key that repeats a standard label, such as a beta or CSI zone key, to the standard key. */
export function standardKey(key: string): string {
  return ALIASES.get(key) ?? key;
}

export function isWellKnown(key: string): boolean {
  return [OS, ARCH, HOSTNAME, ZONE, REGION, INSTANCE_TYPE].includes(standardKey(key));
}

export type LabelEntry = readonly [key: string, range: LabelRange];

/** Adds, for each standard label, the other keys that carry the same value. */
export function withAliases(entries: Iterable<LabelEntry>): Map<string, LabelRange> {
  const labels = new Map(entries);
  for (const [alias, key] of ALIASES) {
    const range = labels.get(key);
    if (range && !labels.has(alias)) labels.set(alias, range);
  }
  return labels;
}

export const UNKNOWN: LabelRange = { open: "unknown" };
export const PERHAPS: LabelRange = { open: "unknown", mayBeAbsent: true };
export const CHOSEN: LabelRange = { open: "chosen" };

export function exactly(value: string, at?: Field): LabelRange {
  return { values: [value], at };
}

/** Makes a label from a declared value, or no label if the value is not set. */
export function labelFrom(key: string, declared: Declared): LabelEntry[] {
  return declared.isSet && declared.text !== undefined ? [[key, exactly(declared.text, declared.at)]] : [];
}

export function labelsFrom(map: Declared): LabelEntry[] {
  return map.entries.map(([key, value]) => [key, exactly(value.text ?? "", value.at)]);
}

/** Reads the kubelet's `--node-labels` flag, which has the form `a=b,c=d`. */
export function labelsFromFlag({ text = "", at }: Declared): LabelEntry[] {
  return text
    .split(",")
    .filter((pair) => pair.trim() !== "")
    .map((pair) => {
      const [key = "", value = ""] = pair.trim().split("=");
      return [key, exactly(value, at)];
    });
}

/** Whether a node may have this value. */
export function allows({ values, except, above, below }: LabelRange, value: string): boolean {
  if (values) return values.some((listed) => mayEqual(listed, value));
  if (except?.includes(value)) return false;
  return (above === undefined || Number(value) > above) && (below === undefined || Number(value) < below);
}

/** Merges ranges into one that allows whatever any of them does. An undefined range means that the label is absent. */
export function eitherOf(ranges: readonly (LabelRange | undefined)[]): LabelRange | undefined {
  const present = ranges.filter((range) => range !== undefined);
  const [first] = present;
  if (!first) return undefined;
  const open = present.find(({ values }) => !values);
  return open ?? { values: unique(present.flatMap(({ values = [] }) => values)), at: first.at };
}
