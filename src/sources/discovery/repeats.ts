// An application whose path shows only once it is rendered may name what was already linted on its own.
import { resolve } from "node:path";
import { getOrCreate } from "../../util/collections.ts";
import type { Origin } from "../../kube/origin.ts";
import { lineageOf } from "../../model/root.ts";
import type { LoadContext } from "../context.ts";
import type { RootBuilder } from "../root-builder.ts";

/** Leaves such a kustomization, chart or file to the application. */
export function withoutRepeats(roots: readonly RootBuilder[], context: LoadContext): RootBuilder[] {
  const users = new Map<string, RootBuilder[]>();
  for (const root of roots.filter(({ declaredBy }) => declaredBy)) {
    for (const path of new Set(root.uses)) getOrCreate(users, path, () => []).push(root);
  }
  const dropped = new Set<RootBuilder>();
  const isLive = (root: RootBuilder): boolean => !lineageOf(root).some((it) => dropped.has(it));
  const usersOf = (shown: string): RootBuilder[] =>
    (users.get(context.workspace.canonical(resolve(context.cwd, shown))) ?? []).filter(isLive);
  const childrenOf = (parent: RootBuilder): RootBuilder[] => roots.filter((root) => root.parent === parent);

  function leaveDirectory(top: RootBuilder): void {
    const takers = usersOf(top.directory ?? "");
    if (takers.length === 0) return;
    // One of its own applications applies it again, and so takes its place.
    const heir = takers.find((taker) => lineageOf(taker).includes(top));
    if (heir) {
      for (const child of childrenOf(top)) child.parent = heir;
      heir.parent = undefined;
    }
    dropped.add(top);
  }

  function leaveFiles(top: RootBuilder): void {
    for (const child of childrenOf(top)) {
      const takers = usersOf(child.declaredBy?.origin.file ?? "");
      if (takers.some((taker) => !lineageOf(taker).includes(top))) dropped.add(child);
    }
    const verdicts = new Map<string, boolean>();
    const isKept = ({ origin: { file } }: { origin: Origin }): boolean =>
      getOrCreate(verdicts, file, () => usersOf(file).length === 0);
    top.resources = top.resources.filter(isKept);
    top.declarations = top.declarations.filter(isKept);
    top.problems = top.problems.filter(({ at }) => isKept(at));
    top.releases = top.releases?.filter(({ resource }) => isKept(resource));
  }

  for (const top of users.size > 0
    ? roots.filter(({ declaredBy, isSelfApplied }) => !declaredBy && !isSelfApplied)
    : []) {
    if (top.isFileSet) leaveFiles(top);
    else leaveDirectory(top);
  }
  return roots.filter(isLive);
}
