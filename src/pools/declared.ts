import type { Cluster } from "../cluster/cluster.ts";
import type { ResourceType } from "../kube/identity.ts";
import { asText, isList, isObject, numberAt, type Path, valueAt } from "../util/json.ts";
import { childOf, type Field, fieldOf, type Resource } from "../kube/resource.ts";
import { isUnknown } from "../kube/unknown.ts";

/** A value in a declaration, with where it was written. A wrong shape reads as absent. */
export class Declared {
  constructor(
    readonly value: unknown,
    readonly at: Field,
  ) {}

  static in(resource: Resource, ...path: Path): Declared {
    return new Declared(resource.body, fieldOf(resource)).get(...path);
  }

  /** Steps into the value. Anything inside a placeholder is that same placeholder. */
  get(...[step, ...rest]: Path): Declared {
    if (step === undefined || this.isUnknown) return this;
    return new Declared(valueAt(this.value, step), childOf(this.at, step)).get(...rest);
  }

  /** Returns the first that is set, of this value and the others. */
  or(...others: Declared[]): Declared {
    return [this, ...others].find(({ isSet }) => isSet) ?? this;
  }

  /** Falls back on the format's default, which has no line of its own and is located at `owner`. */
  orDefault(value: unknown, owner: Declared): Declared {
    return this.isSet ? this : new Declared(value, owner.at);
  }

  /** A Terraform plan writes an argument that was left out as "" or []. */
  get isSet(): boolean {
    return isList(this.value) ? this.value.length > 0 : this.value !== undefined && this.value !== "";
  }

  get isUnknown(): boolean {
    return typeof this.value === "string" && isUnknown(this.value);
  }

  get isTrue(): boolean {
    return this.text === "true";
  }

  get isFalse(): boolean {
    return this.text === "false";
  }

  get mayBeTrue(): boolean {
    return this.isTrue || this.isUnknown;
  }

  get text(): string | undefined {
    return asText(this.value);
  }

  get number(): number | undefined {
    return numberAt(this.value);
  }

  /** A list's items. A lone scalar, such as a placeholder, is its only item. */
  get items(): Declared[] {
    if (isList(this.value)) return this.value.map((_, i) => this.get(i));
    return this.isSet && this.text !== undefined ? [this] : [];
  }

  get texts(): string[] {
    return this.items.flatMap(({ text }) => text ?? []);
  }

  /** A map's or a list's entries. A placeholder is one entry, whose key and value are both unknown. */
  get entries(): [key: string, value: Declared][] {
    if (this.isUnknown) return [[String(this.value), this]];
    if (isList(this.value)) return this.items.map((item, i) => [String(i), item]);
    return isObject(this.value) ? Object.keys(this.value).map((key) => [key, this.get(key)]) : [];
  }

  get values(): Declared[] {
    return this.entries.map(([, value]) => value);
  }
}

/** Reads a number of nodes from the first candidate that is set. It is Infinity if that one cannot be read. */
export function nodeCount(candidates: readonly Declared[], fallback: number): number {
  const written = candidates.find(({ isSet }) => isSet);
  return written ? (written.number ?? Infinity) : fallback;
}

/** Lists the objects of these types that were read but are never sent to the cluster, such as an eksctl config. */
export function declarationsOf(cluster: Cluster, ...types: ResourceType[]): Resource[] {
  return cluster.roots.flatMap(({ declarations }) => declarations.filter(({ type }) => types.includes(type)));
}
