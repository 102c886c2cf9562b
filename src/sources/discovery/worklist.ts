// Decides who owns each file. What an application names must be rendered that application's way, so whatever may
// declare one is taken first, and the rest is taken only if it still has no owner when its turn comes.
import { basename, dirname, join } from "node:path";
import { isEnvironment } from "../../model/applications.ts";
import { hasManifestExtension } from "../../workspace/walk.ts";
import { type Controllers, loadControllers } from "../applications/controllers.ts";
import { followApplications, followFrom } from "../applications/follow.ts";
import { withDistinctNames } from "../applications/names.ts";
import { type Pointer, type Pointers, pointersIn, selfApplyingAmong } from "../applications/pointers.ts";
import type { LoadContext } from "../context.ts";
import { leaveOut } from "../manifests/read.ts";
import type { RootBuilder } from "../root-builder.ts";
import type { SourceServices } from "../services.ts";
import type { FileInventory } from "./inventory.ts";
import { Ownership } from "./ownership.ts";
import { withoutRepeats } from "./repeats.ts";
import { isPlaced, leftoverRoots, type PlacedCandidate, type SearchResult } from "./search.ts";

/** `given` are the roots that have no place in the tree, such as standard input. */
export async function workThrough(
  found: SearchResult,
  given: readonly RootBuilder[],
  services: SourceServices,
): Promise<RootBuilder[]> {
  const worklist = new Worklist(found, await loadControllers(found.sources), services);
  return withDistinctNames(withoutRepeats(await worklist.run(given), services.context));
}

class Worklist {
  private readonly context: LoadContext;
  private readonly candidates: readonly PlacedCandidate[];
  private readonly written: Pointers;
  private readonly owners: Ownership;
  private readonly environments: readonly string[];
  /** The files that were read as plain manifests. */
  private readonly taken = new Set<string>();
  private readonly roots: RootBuilder[] = [];

  constructor(
    private readonly found: SearchResult,
    private readonly controllers: Controllers,
    private readonly services: SourceServices,
  ) {
    const included = new Set(found.candidates.flatMap(({ includes }) => includes ?? []));
    this.context = services.context;
    this.candidates = found.candidates
      .filter(isPlaced)
      .filter(({ path, isPassive, isConfigured }) => !isPassive && (isConfigured === true || !included.has(path)));
    const patches = new Set(found.candidates.flatMap((candidate) => candidate.patches ?? []));
    this.written = pointersIn(found.inventories, patches, controllers, this.context);
    this.owners = new Ownership(found.candidates, this.written.pointers, this.context);
    this.environments = [
      ...this.candidates.map(({ path }) => path),
      ...this.written.pointers.flatMap(({ targets }) => targets),
    ]
      .map((path) => basename(path))
      .filter(isEnvironment);
  }

  async run(given: readonly RootBuilder[]): Promise<RootBuilder[]> {
    const { pointers } = this.written;
    const isEntryPoint = (path: string): boolean => !this.owners.isPointedAt(path);
    const isUnapplied = (pointer: Pointer): boolean => !this.isApplied(pointer);

    // Entry points: no application names them, and they may declare some.
    await this.take(
      this.unowned().filter((it) => isEntryPoint(it.path) && this.mayDeclare(it)),
      [...given, ...this.found.inventories.flatMap((it) => this.takeFiles(it, isEntryPoint))],
    );
    // Applications that no entry point led to: those that apply themselves, then those applied by hand.
    for (const pointer of selfApplyingAmong(pointers.filter(isUnapplied), this.context)) {
      if (isUnapplied(pointer)) await this.enterAt(pointer);
    }
    for (const pointer of pointers.filter((it) => isUnapplied(it) && this.isAppliedByHand(it))) {
      await this.enterAt(pointer);
    }
    // What no application took after all. Again, what may declare applications goes first.
    await this.take(
      this.unowned().filter((it) => this.mayDeclare(it)),
      this.found.inventories.flatMap((it) => this.takeFiles({ ...it, problems: [] }, () => true)),
    );
    await this.take(this.unowned(), []);

    this.recordSkipped();
    return this.roots;
  }

  private unowned(): PlacedCandidate[] {
    const { owners } = this;
    return this.candidates.filter(({ path }) => !owners.isUsed(path) && !owners.whyCandidateIsSkipped(path));
  }

  private mayDeclare(candidate: PlacedCandidate): boolean {
    const textOf = (file: string): string => this.context.workspace.tryRead(file)?.text ?? "";
    return (candidate.inputs?.() ?? []).some((file) => this.controllers.mayBeIn(textOf(file)));
  }

  private isApplied({ file }: Pointer): boolean {
    return this.owners.isUsed(file) || this.taken.has(file) || this.owners.isTargeted(file);
  }

  /** An application may be kept beside a kustomization that does not list it, and be applied with kubectl. */
  private isAppliedByHand({ file, mayBeAppliedByHand }: Pointer): boolean {
    return mayBeAppliedByHand && !this.owners.isRead(file) && !this.isFree(file);
  }

  private isFree(path: string): boolean {
    return (
      this.owners.whyFileIsSkipped(path) === undefined ||
      this.found.sources.some(({ leftovers }) => leftovers?.isAlwaysRead(path, this.context))
    );
  }

  /** Renders the candidates, and follows the applications in them and in `ready`. */
  private async take(candidates: readonly PlacedCandidate[], ready: readonly RootBuilder[]): Promise<void> {
    const withApplications = async (tops: readonly RootBuilder[] | Promise<RootBuilder[]>): Promise<RootBuilder[]> => {
      const families = (await tops).map(async (top) => [
        top,
        ...(await followApplications(top, this.controllers, this.services, this.written.known)),
      ]);
      return (await Promise.all(families)).flat();
    };
    for (const { path } of candidates) this.owners.use(path);
    const batches = [withApplications(ready), ...candidates.map((it) => withApplications(it.render()))];
    this.record((await Promise.all(batches)).flat());
  }

  private takeFiles(inventory: FileInventory, isWanted: (path: string) => boolean): RootBuilder[] {
    const { owners, taken, context } = this;
    const { apply } = inventory;
    // A directory that the user names is wanted, even if a candidate above it leaves it out.
    const isNamed =
      apply.kind !== "directory" ||
      owners.whyFileIsSkipped(join(dirname(context.workspace.canonical(apply.path)), "sibling")) !== undefined;
    const files = inventory.files.filter((file) => {
      const path = context.workspace.canonical(file);
      const isOwned = taken.has(file) || owners.isRead(path) || owners.isUsed(path);
      return !isOwned && isWanted(path) && (isNamed || this.isFree(path));
    });
    for (const file of files) taken.add(file);
    return leftoverRoots(this.found, inventory, files, this.environments, this.services);
  }

  private async enterAt(pointer: Pointer): Promise<void> {
    this.record(await followFrom(pointer, this.written.known, this.controllers, this.services));
  }

  private record(roots: readonly RootBuilder[]): void {
    this.roots.push(...roots);
    for (const root of roots) this.owners.record(root);
  }

  private recordSkipped(): void {
    const { owners, context } = this;
    for (const { path, file = path } of this.candidates) {
      if (!owners.isUsed(path)) context.skip(file, owners.whyCandidateIsSkipped(path) ?? "");
    }
    const names = new Set(this.roots.map(({ name }) => name));
    for (const file of this.found.inventories.flatMap(({ files }) => files)) {
      if (!hasManifestExtension(file) || this.taken.has(file) || names.has(context.display(file))) continue;
      const path = context.workspace.canonical(file);
      if (!owners.isUsed(path) && !owners.isRead(path)) leaveOut(file, owners.whyFileIsSkipped(path) ?? "", context);
    }
  }
}
