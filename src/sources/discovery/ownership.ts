// Who owns each path so far: a candidate that reads it, a root that was made from it, or an application above it.
import picomatch from "picomatch";
import { dirname } from "node:path";
import { nameOf } from "../../kube/identity.ts";
import { ancestorsOf, withForwardSlashes } from "../../workspace/files.ts";
import type { Pointer } from "../applications/pointers.ts";
import type { LoadContext } from "../context.ts";
import type { RootBuilder } from "../root-builder.ts";
import type { SourceCandidate } from "../source.ts";

/** The entry for `path` or for the nearest directory above it. */
function nearest<T>(entries: ReadonlyMap<string, T>, path: string): T | undefined {
  return entries.get([...ancestorsOf(path)].find((it) => entries.has(it)) ?? "");
}

export class Ownership {
  private readonly read: ReadonlySet<string>;
  private readonly used = new Set<string>();
  /** For each directory that a candidate keeps to itself, why its other files are skipped. */
  private readonly unlistedReasons: ReadonlyMap<string, string>;
  /** The directories that applications name as they are written, before any is rendered. */
  private readonly pointedAt: ReadonlyMap<string, Pointer>;
  /** The directories that rendered applications name. */
  private readonly targets = new Map<string, RootBuilder>();

  /** The applications whose path holds a variable, each with a test for the directories that it may name. */
  private readonly patterned: readonly { readonly pointer: Pointer; readonly matches: (path: string) => boolean }[];
  /** The names of the applications that were rendered from some directory. */
  private readonly located = new Set<string>();

  constructor(
    candidates: readonly SourceCandidate[],
    pointers: readonly Pointer[],
    private readonly context: LoadContext,
  ) {
    this.read = new Set(candidates.flatMap(({ file, reads = [] }) => (file === undefined ? reads : [file, ...reads])));
    this.unlistedReasons = new Map(
      candidates.flatMap(({ path, whyUnlisted }) => (path && whyUnlisted ? [[path, whyUnlisted]] : [])),
    );
    this.patterned = pointers.flatMap((pointer) =>
      pointer.patterns.flatMap((pattern) => {
        const glob = pattern.replace(/\$\{[^}]*\}/g, "*").replace(/\/$/, "");
        return /^[\w-]+\//.test(glob) ? { pointer, matches: picomatch(`**/${glob}`, { dot: true }) } : [];
      }),
    );
    this.pointedAt = new Map(pointers.flatMap((pointer) => pointer.targets.map((target) => [target, pointer])));
  }

  use(path: string): void {
    this.used.add(path);
  }

  record(root: RootBuilder): void {
    for (const path of root.uses ?? []) this.use(path);
    for (const target of root.targets ?? []) this.targets.set(target, root);
    if (root.declaredBy && root.targets?.length) this.located.add(root.declaredBy.name);
  }

  /** Whether some candidate reads it, whether or not that candidate is rendered. */
  isRead(path: string): boolean {
    return this.read.has(path);
  }

  /** Whether a root was made from it. */
  isUsed(path: string): boolean {
    return this.used.has(path);
  }

  /** Whether it lies in a directory that an application names, as that application is written. */
  isPointedAt(path: string): boolean {
    return nearest(this.pointedAt, path) !== undefined || this.mayBeNamedBy(path) !== undefined;
  }

  private mayBeNamedBy(path: string): Pointer | undefined {
    const directories = this.patterned.length > 0 ? [...ancestorsOf(path)].map(withForwardSlashes) : [];
    return this.patterned.find(({ matches }) => directories.some((it) => matches(it)))?.pointer;
  }

  /** Whether it lies in a directory that a rendered application names. */
  isTargeted(path: string): boolean {
    return nearest(this.targets, path) !== undefined;
  }

  /** Why a candidate that no root has used is not rendered alone. Undefined if it may be. */
  whyCandidateIsSkipped(path: string): string | undefined {
    const root = nearest(this.targets, path);
    return root?.ownsTargets ? `${root.name} does not include it` : this.whyAwaited(path);
  }

  /** Why a file that no root has used is not linted as a plain manifest. Undefined if it may be. */
  whyFileIsSkipped(path: string): string | undefined {
    const root = nearest(this.targets, path);
    if (root) return `${root.name} does not include it`;
    return this.whyAwaited(path) ?? nearest(this.unlistedReasons, dirname(path));
  }

  private whyAwaited(path: string): string | undefined {
    const { declarer } = this.mayBeNamedBy(path) ?? {};
    if (declarer && this.located.has(declarer.name))
      return `it belongs to ${nameOf(declarer)}, and no cluster gives that this path`;
    const pointer = nearest(this.pointedAt, path);
    if (!pointer?.ownsTargets || this.context.examined.has(pointer.declarer.origin.file)) return undefined;
    return `it belongs to ${nameOf(pointer.declarer)}, which no root that could be built includes`;
  }
}
