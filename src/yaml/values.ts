// The slow path: a document's value where js-yaml's own differs from kubectl's.
import { groupBy } from "../util/collections.ts";
import { isList, isObject, type JsonObject, type Path } from "../util/json.ts";
import { LIMITS } from "../model/limits.ts";
import { DocumentError } from "./error.ts";
import type { SyntaxNode } from "./tree.ts";

export interface AliasBudget {
  left: number;
}

export const aliasBudget = (): AliasBudget => ({ left: LIMITS.aliasExpansion });

/** Copies aliases out, within a budget. Unlike in YAML, `<<` overrides keys written before it. */
export function valueOf(root: SyntaxNode | undefined, budget = aliasBudget()): unknown {
  function build(node: SyntaxNode | undefined, depth: number, alias: SyntaxNode | undefined): unknown {
    if (!node) return null;
    if (alias && --budget.left < 0) {
      throw new DocumentError("too-large", `aliases expand to more than ${LIMITS.aliasExpansion} values`, alias.start);
    }
    if (depth > LIMITS.nesting)
      throw new DocumentError("too-large", `nesting is deeper than ${LIMITS.nesting} levels`, node.start);
    if (node.anchor) return build(node.anchor, depth, alias ?? node);
    if (node.items) return node.items.map((item) => build(item, depth + 1, alias));
    if (!node.entries) return node.value;
    const pairs: [string, unknown][] = [];
    for (const { name, isMerge, key, node: child } of node.entries) {
      if (typeof key.value === "object")
        throw new DocumentError("other", "a key must be a string, number or boolean", key.start);
      const value = build(child, depth + 1, alias);
      const merged = isMerge ? [value].flat().reverse() : undefined;
      if (!merged) pairs.push([name, value]);
      for (const source of merged ?? [])
        if (isObject(source)) for (const pair of Object.entries(source)) pairs.push(pair);
    }
    return Object.fromEntries<unknown>(pairs) satisfies JsonObject;
  }

  return build(root, 0, undefined);
}

export interface RepeatedKey {
  readonly path: Path;
  /** The one whose value is lost, and the one that wins. */
  readonly first: SyntaxNode;
  readonly last: SyntaxNode;
}

export function* repeatedKeys(node: SyntaxNode | undefined, path: Path = []): Generator<RepeatedKey> {
  for (const [i, item] of node?.items?.entries() ?? []) yield* repeatedKeys(item, [...path, i]);
  for (const [name, entries] of groupBy(node?.entries ?? [], (entry) => entry.name)) {
    const last = entries.at(-1) ?? entries[0];
    if (entries.length > 1 && name !== "<<") yield { path: [...path, name], first: entries[0].key, last: last.key };
    yield* repeatedKeys(last.node, [...path, name]);
  }
}

/** How many keys a parsed JSON value holds, refusing one that is nested too deeply. */
export function countKeys(value: unknown, depth = 0): number {
  if (typeof value !== "object" || value === null) return 0;
  if (depth > LIMITS.nesting)
    throw new DocumentError("too-large", `nesting is deeper than ${LIMITS.nesting} levels`, 0);
  const children: unknown[] = Object.values(value);
  let total = isList(value) ? 0 : children.length;
  for (const child of children) total += countKeys(child, depth + 1);
  return total;
}
