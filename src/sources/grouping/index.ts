import { withUsualSpelling } from "../../model/applications.ts";
import { memoize, memoizeLocally } from "../../util/memoize.ts";
import { lineageOf, type Root } from "../../model/root.ts";
import { alternativesOf } from "./alternatives.ts";
import type { ClusterInput } from "../../cluster/cluster.ts";

const wordsOf = memoize(
  ({ name, directory = "" }: Root) =>
    new Set(
      `${name} ${directory}`
        .toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.map(withUsualSpelling),
    ),
);

/**
 * The sets of roots that share a cluster. Each starts from a root that is in none yet and takes in every root
 * that it can, those with the most similar names first. So there are never more clusters than roots.
 */
export function groupRoots({ roots, settings }: ClusterInput): Root[][] {
  const alternatives =
    roots.length > 1 ? alternativesOf(roots, settings.name !== undefined) : new Map<Root, Set<Root>>();
  if (alternatives.size === 0) return [[...roots]];
  const contested = roots.filter((root) => lineageOf(root).some((it) => alternatives.has(it)));
  const placed = new Set<Root>();
  const groups: Root[][] = [];

  for (const seed of contested) {
    if (placed.has(seed)) continue;
    const members = new Set<Root>();
    const barred = new Set<Root>();
    const likeness = memoizeLocally(
      (root: Root) => [...wordsOf(root)].filter((word) => wordsOf(seed).has(word)).length,
    );
    const isKin = (root: Root): boolean => lineageOf(root).at(-1) === lineageOf(seed).at(-1);
    const candidates = contested.toSorted(
      (a, b) =>
        Number(isKin(b)) - Number(isKin(a)) ||
        likeness(b) - likeness(a) ||
        Number(placed.has(a)) - Number(placed.has(b)),
    );
    for (const candidate of [seed, ...candidates]) {
      const joining = lineageOf(candidate).filter((root) => !members.has(root));
      if (joining.some((root) => barred.has(root))) continue;
      for (const root of joining) {
        members.add(root);
        placed.add(root);
        for (const other of alternatives.get(root) ?? []) barred.add(other);
      }
    }
    const leftOut = new Set(contested.filter((root) => !members.has(root)));
    groups.push(roots.filter((root) => !leftOut.has(root)));
  }
  return groups;
}
