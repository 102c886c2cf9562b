// The language of the tables: an edge is a field, the kind of object that it names, and what that object holds up.
import { type Identity, identityOf, isNamespaced, type ResourceType, typeOf } from "../../kube/identity.ts";
import { type Field, fieldOf, type Resource } from "../../kube/resource.ts";
import { isList, listAt, objectAt, type Path, textAt, valueAt } from "../../util/json.ts";
import type { Cluster } from "../cluster.ts";

/** What does not happen while the target is absent. */
export type Blocks =
  /** The object does not become ready, so whatever waits for it waits too. */
  | "readiness"
  /** The same, for a source or credentials. They are often made by hand first, so no order is derived from them. */
  | "access"
  /** Flux installs nothing of what the object declares. */
  | "install"
  /** Flux installs it, and then never reports it Ready. */
  | "health"
  /** No pod waits. The object just has no effect. */
  | "nothing";

/** An object's use of one edge, before the target's type is known. */
export interface Site {
  readonly from: Resource;
  /** The object that has the name as a field, often beside `kind` and `namespace`. */
  readonly holder: unknown;
  /** Where the holder is. */
  readonly path: Path;
}

export interface Edge {
  /** The path to the target's name. `*` stands for each item of a list, and `**` for any depth. */
  readonly field: string;
  /** The target's type. A function gives undefined for a target that is not followed. */
  readonly to: ResourceType | ((site: Site) => ResourceType | undefined);
  /** The field beside the name that may give another namespace. */
  readonly namespaceField?: string;
  readonly blocks: Blocks;
  /** Joins the two objects in a message: "routes to". */
  readonly verb: string;
  /** What follows from the target's absence: "requests on this route fail". */
  readonly effect?: string;
  /** The edge counts only if this holds. */
  readonly when?: (site: Site, target: Identity, cluster: Cluster) => boolean;
  /** The field beside the name that names a key of the target, and the key that is read without it. */
  readonly key?: { readonly field: string; readonly byDefault?: string };
  /** The platform or a bootstrap often provides the target, so that it is not in the input proves nothing. */
  readonly isOftenExternal?: true;
  /** A target in another namespace must allow the reference with a Gateway API ReferenceGrant. */
  readonly needsGrant?: true;
  /** No table has it: the field only has the usual shape of a reference. */
  readonly isInferred?: true;
  /** Where the holder may name a port of the target Service. The first that is set counts. */
  readonly ports?: readonly Path[];
}

/** The edges of each kind. */
export type EdgeTable = Readonly<Record<ResourceType, readonly Edge[]>>;

/** One object's reference to another. */
export interface Link {
  readonly from: Resource;
  readonly at: Field;
  readonly target: Identity;
  readonly edge: Edge;
}

/** The links that an object has along one edge. */
export function follow(cluster: Cluster, from: Resource, edge: Edge): Link[] {
  return pathsOf(from.body, edge.field.split(".")).flatMap((path) => {
    const name = textAt(from.body, ...path);
    const site = { from, holder: valueAt(from.body, ...path.slice(0, -1)), path: path.slice(0, -1) };
    if (!name || valueAt(site.holder, "optional") === true) return [];
    const type = typeof edge.to === "string" ? edge.to : edge.to(site);
    if (type === undefined) return [];
    const written = edge.namespaceField === undefined ? undefined : textAt(site.holder, edge.namespaceField);
    const target = identityOf(type, isNamespaced(type) ? (written ?? from.namespace) : undefined, name);
    // A cluster-scoped object that gives no namespace means one that only its controller knows.
    if (isNamespaced(type) && target.namespace === undefined) return [];
    return edge.when?.(site, target, cluster) === false ? [] : { from, at: fieldOf(from, ...path), target, edge };
  });
}

function pathsOf(value: unknown, [step, ...rest]: readonly string[], path: Path = []): Path[] {
  if (value === undefined) return [];
  if (step === undefined) return [path];
  if (step === "**") {
    const children = isList(value) ? [...value.entries()] : Object.entries(objectAt(value));
    const deeper = children.flatMap(([key, child]) => pathsOf(child, [step, ...rest], [...path, key]));
    return [...pathsOf(value, rest, path), ...deeper];
  }
  if (step !== "*") return pathsOf(valueAt(value, step), rest, [...path, step]);
  return listAt(value).flatMap((item, i) => pathsOf(item, rest, [...path, i]));
}

/** For `to`: the holder's `kind` chooses among these types. Without one it is `fallback`. */
export function oneOf(types: readonly ResourceType[], fallback?: string): Edge["to"] {
  return ({ holder }) => {
    const kind = textAt(holder, "kind") ?? fallback;
    return types.find((type) => type.split(".")[0] === kind);
  };
}

/** For `to`: the holder gives `kind`, and `apiVersion` unless it is `fallback`. */
export function anyKind(fallback: string): Edge["to"] {
  return ({ holder }) => {
    const kind = textAt(holder, "kind");
    return kind ? typeOf(textAt(holder, "apiVersion") ?? fallback, kind) : undefined;
  };
}
