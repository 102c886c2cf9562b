import { dirname } from "node:path";
import { groupBy } from "../../util/collections.ts";
import { lineageOf } from "../../model/root.ts";
import type { RootBuilder } from "../root-builder.ts";

/** Adds a directory to names that repeat: each cluster of a repository may have its own `flux-system/apps`. */
export function withDistinctNames(roots: RootBuilder[]): RootBuilder[] {
  const applications = roots.filter(({ declaredBy }) => declaredBy);
  for (const namesakes of groupBy(applications, ({ name }) => name).values()) {
    if (namesakes.length === 1) continue;
    for (const root of namesakes) {
      const top = lineageOf(root).at(-1) ?? root;
      const isOwnTop = namesakes.every((other) => other === root || !lineageOf(other).includes(top));
      const home = root.declaredBy ? dirname(root.declaredBy.origin.file) : "";
      root.name += ` (${(isOwnTop ? top.directory : undefined) ?? home})`;
    }
  }
  return roots;
}
