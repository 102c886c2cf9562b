// Asks each source what it could render.
import type { RenderedRoot, RootBuilder } from "../root-builder.ts";
import type { Apply } from "../arguments.ts";
import type { SourceServices } from "../services.ts";
import type { Source, SourceCandidate } from "../source.ts";
import { type FileInventory, inventoriesOf, withoutClaimed } from "./inventory.ts";

export interface FoundCandidate extends SourceCandidate {
  render(): Promise<RootBuilder[]>;
}

/** A candidate that has a place in the tree, and so may turn out to belong to an application. */
export type PlacedCandidate = FoundCandidate & { readonly path: string };

export interface SearchResult {
  readonly sources: readonly Source[];
  /** They no longer hold the files that were claimed. */
  readonly inventories: readonly FileInventory[];
  readonly candidates: readonly FoundCandidate[];
}

export async function search(
  applies: readonly Apply[],
  sources: readonly Source[],
  services: SourceServices,
): Promise<SearchResult> {
  let inventories = inventoriesOf(applies, sources, services.context);
  const candidates: FoundCandidate[] = [];
  for (const source of sources) {
    const claims = new Set<string>();
    for (const inventory of inventories) {
      for (const candidate of (await source.find?.(inventory, services)) ?? []) {
        const render = async (): Promise<RootBuilder[]> =>
          buildersOf((await source.render?.(candidate, services)) ?? [], inventory);
        candidates.push({ ...candidate, render });
        for (const path of candidate.claims ?? []) claims.add(path);
      }
    }
    if (claims.size > 0) inventories = inventories.map((inventory) => withoutClaimed(inventory, claims));
  }
  return { sources, inventories, candidates };
}

function buildersOf(roots: readonly RenderedRoot[], { sequence }: FileInventory): RootBuilder[] {
  return roots.map((root) => ({ ...root, sequence }));
}

export function isPlaced(candidate: FoundCandidate): candidate is PlacedCandidate {
  return candidate.path !== undefined;
}

/** The roots that these files of an inventory make as plain manifests. */
export function leftoverRoots(
  { sources }: SearchResult,
  inventory: FileInventory,
  paths: readonly string[],
  environments: readonly string[],
  { context }: SourceServices,
): RootBuilder[] {
  if (inventory.apply.kind === "stdin") return [];
  const roots = sources.flatMap(({ leftovers }) => leftovers?.read(inventory, paths, environments, context) ?? []);
  return buildersOf(roots, inventory);
}
