// Builds a NodePool from what a declaration says, and adds the labels that every node has.
import { unique } from "../util/collections.ts";
import type { Field } from "../kube/resource.ts";
import { isUnknown, mayEqual } from "../kube/unknown.ts";
import type { Declared } from "./declared.ts";
import { eitherOf, exactly, isWellKnown, type LabelEntry, OS, PERHAPS, UNKNOWN, withAliases, ZONE } from "./labels.ts";
import type { LabelRange, NodePool, Variant } from "./pool.ts";
import { isReadable, isStartupTaint } from "./taints.ts";

export interface PoolDeclaration extends Omit<NodePool, "label" | "labelKeys" | "machines" | "zones"> {
  /** A later entry replaces an earlier one. A key may be a placeholder. */
  readonly labels: readonly LabelEntry[];
  readonly machines?: readonly Variant[];
  readonly zones?: readonly Variant[];
  /** The range of a label that nothing declares and that the platform may add. */
  undeclared?(key: string): LabelRange | undefined;
}

const ANY: readonly Variant[] = [{ name: "", labels: new Map() }];

export function poolFrom(declaration: PoolDeclaration): NodePool {
  const { labels: entries, machines: listedMachines, zones: listedZones, taints, ...rest } = declaration;
  const labels = withAliases([[OS, exactly("linux")], ...entries]);
  const machines = listedMachines?.length ? listedMachines : ANY;
  const zones = listedZones?.length ? listedZones : zonesOfLabel(labels.get(ZONE));
  const unknownKeys = [...labels.keys()].filter(isUnknown);
  const variantKeys = new Set([...machines, ...zones].flatMap((variant) => [...variant.labels.keys()]));

  function ownRange(key: string): LabelRange | undefined {
    const range = labels.get(key) ?? declaration.undeclared?.(key);
    if (range) return range;
    if (isWellKnown(key)) return UNKNOWN;
    return isUnknown(key) || unknownKeys.some((unknown) => mayEqual(unknown, key)) ? PERHAPS : undefined;
  }

  function label(key: string): LabelRange | undefined {
    if (!variantKeys.has(key)) return ownRange(key);
    const variants = zones.some((zone) => zone.labels.has(key)) ? zones : machines;
    return eitherOf(variants.map((variant) => variant.labels.get(key) ?? ownRange(key)));
  }

  return {
    ...rest,
    label,
    labelKeys: unique([...labels.keys(), ...variantKeys]).filter((key) => !isUnknown(key)),
    machines,
    zones,
    taints: taints.filter((taint) => isReadable(taint) && !isStartupTaint(taint)),
    taintsUnknown: rest.taintsUnknown === true || taints.some(({ key, effect }) => isUnknown(key) || isUnknown(effect)),
  };
}

export function zoneVariant(name: string, at?: Field): Variant {
  return { name, labels: withAliases([[ZONE, exactly(name, at)]]) };
}

/** Reads a list of zones. A placeholder in place of the list gives none, since it may hold any number. */
export function zonesFrom(list: Declared, nameOf: (written: string) => string = (written) => written): Variant[] {
  if (list.isUnknown) return [];
  const zones = list.items.flatMap(({ text, at }) => (text === undefined ? [] : [zoneVariant(nameOf(text), at)]));
  return [...new Map(zones.map((zone) => [zone.name, zone])).values()];
}

function zonesOfLabel(range: LabelRange | undefined): readonly Variant[] {
  return range?.values?.length ? range.values.map((zone) => zoneVariant(zone, range.at)) : ANY;
}

/** Makes a pool for a declaration that may give nodes of which nothing can be told. */
export function poolNotUnderstood(name: string, format: string, at: Field, why: string): NodePool {
  return poolFrom({
    name,
    format,
    at,
    notUnderstood: why,
    labels: [[OS, UNKNOWN]],
    undeclared: (key) => (isWellKnown(key) ? UNKNOWN : PERHAPS),
    taints: [],
    taintsUnknown: true,
    maxNodes: Infinity,
    owns: () => false,
  });
}
