// The roots of a tree that has kustomizations, charts or applications. Applications go first, because what they
// name is rendered their way; what is then left is rendered as it stands, and the rest is plain manifests.
import { basename, dirname, join } from "node:path";
import { groupBy } from "../../util/collections.ts";
import { nameOf } from "../../kube/identity.ts";
import type { Resource } from "../../kube/resource.ts";
import { APPLICATION, APPLICATION_SET, FLUX_KUSTOMIZATION, isEnvironment } from "../../model/applications.ts";
import { lineageOf } from "../../model/root.ts";
import type { LoadContext } from "../context.ts";
import { ancestorsOf } from "../../workspace/files.ts";
import { NO_CONTENTS } from "../manifests/read.ts";
import { hasManifestExtension } from "../../workspace/walk.ts";
import type { Draft } from "../root-builder.ts";
import { followApplications } from "../applications/follow.ts";
import { leaveOut, plainRoots } from "../plain/roots.ts";
import { bootstrapsAmong, type Pointer, pointersIn } from "../applications/pointers.ts";
import { withoutRepeats } from "./repeats.ts";
import type { Survey } from "./inventory.ts";
import { type Unit, unitsIn } from "./units.ts";

/** The entry for `path` or for the nearest directory above it. */
function nearest<T>(entries: ReadonlyMap<string, T>, path: string): T | undefined {
  return entries.get([...ancestorsOf(path)].find((it) => entries.has(it)) ?? "");
}

export async function repositoryRoots(
  surveys: readonly Survey[],
  piped: readonly Draft[],
  context: LoadContext,
): Promise<Draft[]> {
  const { workspace } = context;
  const { units, kustomizations, listed } = unitsIn(surveys, context);
  const { pointers, known } = pointersIn(surveys, context);
  const pointedAt = new Map(pointers.flatMap((pointer) => pointer.targets.map((target) => [target, pointer])));
  const drafts: Draft[] = [];
  const used = new Set<string>();
  const followed = new Map<string, Draft>();

  function record(found: readonly Draft[]): void {
    drafts.push(...found);
    for (const draft of found) {
      for (const path of draft.uses ?? []) used.add(path);
      for (const target of draft.targets ?? []) followed.set(target, draft);
    }
  }
  async function withApplications(tops: readonly Draft[] | Promise<Draft[]>): Promise<Draft[]> {
    const families = (await tops).map(async (top) => [top, ...(await followApplications(top, context))]);
    return (await Promise.all(families)).flat();
  }
  async function add(some: readonly Unit[], tops: readonly Draft[]): Promise<void> {
    for (const { directory } of some) used.add(directory);
    record(
      (await Promise.all([withApplications(tops), ...some.map((unit) => withApplications(unit.render()))])).flat(),
    );
  }
  async function enterAt({ declarer, sequence }: Pointer): Promise<void> {
    const holder: Draft = {
      ...NO_CONTENTS,
      resources: [declarer],
      name: declarer.origin.file,
      applier: "kubectl",
      sequence,
    };
    const found = await followApplications(holder, context, known);
    const [only, ...others] = found.filter(({ parent }) => parent === holder);
    const holdsItself = found.some(({ resources }) =>
      resources.some(({ origin }) => origin.file === declarer.origin.file),
    );
    if (holdsItself) holder.resources = [];
    else context.examined.add(declarer.origin.file);
    if (only && others.length === 0 && holdsItself) only.parent = undefined;
    record([holder, ...found]);
  }

  /** Why a file or unit that nothing has used is not linted on its own. */
  function whyNotApplied(path: string, isUnit: boolean): string | undefined {
    const application = nearest(followed, path);
    if (application && (!isUnit || application.applier === "flux")) return `${application.name} does not include it`;
    const pointer = nearest(pointedAt, path);
    if (pointer?.declarer.type === FLUX_KUSTOMIZATION && !context.examined.has(pointer.declarer.origin.file)) {
      return `it belongs to ${nameOf(pointer.declarer)}, which no root that could be built includes`;
    }
    const home = isUnit ? undefined : [...ancestorsOf(dirname(path))].find((it) => kustomizations.has(it));
    return home === undefined ? undefined : `the kustomization in ${context.display(home)} does not list it`;
  }

  const taken = new Set<string>();
  const environments = [...units.map(({ directory }) => directory), ...pointedAt.keys()]
    .map((it) => basename(it))
    .filter(isEnvironment);
  function takePlain(isWanted: (path: string, named: boolean) => boolean, withProblems: boolean): Draft[] {
    return surveys.flatMap((survey) => {
      // A directory that is named is wanted, even if a kustomization above it leaves it out.
      const { apply } = survey;
      const isNamed =
        apply.kind !== "directory" ||
        whyNotApplied(join(dirname(workspace.canonical(apply.path)), "sibling"), false) !== undefined;
      const files = survey.files.filter((file) => {
        const path = workspace.canonical(file);
        return !taken.has(file) && !listed.has(path) && !used.has(path) && isWanted(path, isNamed) && taken.add(file);
      });
      return plainRoots(withProblems ? survey : { ...survey, problems: [] }, files, context, environments);
    });
  }
  const isFree = (path: string, named: boolean): boolean =>
    named ||
    whyNotApplied(path, false) === undefined ||
    /eksctl\.io\/|kops(\.k8s\.io)?\/v/.test(workspace.tryRead(path)?.text ?? "");

  const isUntargeted = (path: string): boolean => nearest(pointedAt, path) === undefined;
  await add(
    units.filter((unit) => isUntargeted(unit.directory) && unit.mayDeclare()),
    [...piped, ...takePlain((path, named) => isUntargeted(path) && isFree(path, named), true)],
  );

  const isApplied = ({ file }: Pointer): boolean =>
    used.has(file) || taken.has(file) || nearest(followed, file) !== undefined;
  for (const pointer of bootstrapsAmong(
    pointers.filter((it) => !isApplied(it)),
    context,
  )) {
    if (!isApplied(pointer)) await enterAt(pointer);
  }
  // An Application is often kept beside a kustomization that does not list it, and applied by hand.
  const isLoose = ({ declarer: { type }, file }: Pointer): boolean =>
    (type === APPLICATION || type === APPLICATION_SET) && !listed.has(file);
  for (const pointer of pointers.filter((it) => isLoose(it) && !isApplied(it) && !isFree(it.file, false)))
    await enterAt(pointer);

  const isLeft = ({ directory }: Unit): boolean => !used.has(directory) && whyNotApplied(directory, true) === undefined;
  await add(
    units.filter((unit) => isLeft(unit) && unit.mayDeclare()),
    takePlain(isFree, false),
  );
  await add(units.filter(isLeft), []);

  for (const { directory, file } of units) {
    if (!used.has(directory)) context.skip(file, whyNotApplied(directory, true) ?? "");
  }
  for (const file of surveys.flatMap(({ files }) => files).filter((it) => hasManifestExtension(it) && !taken.has(it))) {
    const path = workspace.canonical(file);
    const isEntry = drafts.some(({ name }) => name === context.display(file));
    if (!used.has(path) && !listed.has(path) && !isEntry) leaveOut(file, whyNotApplied(path, false) ?? "", context);
  }
  return withDistinctNames(withoutRepeats(drafts, context));
}

/** Each cluster of a repository may have its own `Kustomization flux-system/apps`. */
function withDistinctNames(drafts: Draft[]): Draft[] {
  const homeOf = ({ origin }: Resource): string => dirname(origin.file);
  for (const namesakes of groupBy(
    drafts.filter((it) => it.declaredBy),
    ({ name }) => name,
  ).values()) {
    if (namesakes.length === 1) continue;
    for (const draft of namesakes) {
      const top = lineageOf(draft).at(-1) ?? draft;
      const isOwnTop = namesakes.every((other) => other === draft || !lineageOf(other).includes(top));
      draft.name += ` (${(isOwnTop ? top.directory : undefined) ?? (draft.declaredBy ? homeOf(draft.declaredBy) : "")})`;
    }
  }
  return drafts;
}
