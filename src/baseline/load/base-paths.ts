// The paths that stand, in the base revision, for those that are linted now.
import { basename, dirname, extname, relative, resolve, sep } from "node:path";
import { groupBy, unique } from "../../util/collections.ts";
import { UsageError } from "../../model/options.ts";
import { LoadContext, type LoadOptions } from "../../sources/context.ts";
import type { Environment } from "../../sources/environment.ts";
import { exists, isWithin, kindOfPath, readText, ReadError } from "../../workspace/files.ts";
import { appliesOf } from "../../sources/arguments.ts";
import type { Mirror } from "./baseline.ts";

/**
 * A path that is new is dropped, unless it was renamed. A list of files, as a shell glob gives it, also gets the
 * files that were deleted beside them: without those, the base would have the very fault that the deletion causes.
 */
export async function basePaths(base: LoadOptions, head: Environment, mirror: Mirror): Promise<string[]> {
  const paths: string[] = [];
  const gone = mirror.gone.filter((path) => /\.(ya?ml|json|tf|tofu)$/.test(path));
  const named = base.settings.paths;
  const unlisted = new Set(gone.filter((path) => !named.includes(path)));
  const goneBeside = groupBy(unlisted, (path) => dirname(path) + extname(path));
  const linted = [...head.files].map((file) => mirror.originalOf(resolve(base.cwd, file)));

  for (const path of named) {
    const original = mirror.originalOf(path);
    const beside = isFile(original) ? (goneBeside.get(dirname(path) + extname(path)) ?? []) : [];
    const deleted = beside.filter((sibling) => unlisted.delete(sibling));
    const found = (await isThere(path, base)) ? path : formerPath(original, linted, gone);
    paths.push(...[...deleted, found ?? []].flat());
  }
  const directories = head.settings.paths.filter((path) => exists(path) && !isFile(path));
  return unique([...paths, ...deletedDirectories(directories, mirror)]);
}

function isFile(path: string): boolean {
  return kindOfPath(path) === "file";
}

/** Where a glob such as `apps/*` gave several directories of one parent, those beside them that are gone. */
function deletedDirectories(directories: readonly string[], mirror: Mirror): string[] {
  const parents = [...groupBy(directories, dirname)].filter(([, group]) => group.length > 1);
  return parents.flatMap(([original]) => {
    const parent = mirror.copyOf(original);
    const children = mirror.gone
      .filter((path) => isWithin(parent, path) && dirname(path) !== parent)
      .map((path) => resolve(parent, relative(parent, path).split(sep, 1).join("")));
    return unique(children).filter((child) => !exists(mirror.originalOf(child)));
  });
}

async function isThere(path: string, base: LoadOptions): Promise<boolean> {
  if (exists(path)) return true;
  try {
    await appliesOf(new LoadContext({ ...base, settings: { ...base.settings, paths: [path] } }));
    return true;
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

const MOST_SAMPLES = 20;

/** Where a file or directory was before it was renamed, judging by the files that are gone. */
function formerPath(path: string, linted: readonly string[], gone: readonly string[]): string | undefined {
  const samples = linted.filter((file) => isWithin(path, file)).slice(0, MOST_SAMPLES);
  const votes = samples.flatMap((file) => {
    const namesakes = gone.filter((candidate) => basename(candidate) === basename(file));
    const former = mostAlike(file, namesakes) ?? mostAlike(file, gone);
    const depth = file === path ? 0 : relative(path, file).split(sep).length;
    return former === undefined ? [] : resolve(former, ...Array<string>(depth).fill(".."));
  });
  return [...groupBy(votes, (vote) => vote).values()].sort((a, b) => b.length - a.length)[0]?.[0];
}

/** As git finds renames: at least half of the lines are the same. */
function mostAlike(file: string, candidates: readonly string[]): string | undefined {
  const lines = linesOf(file);
  const scored = candidates.map((candidate) => {
    const theirs = linesOf(candidate);
    const shared = [...theirs].filter((line) => lines.has(line)).length;
    return { candidate, score: shared / Math.max(lines.size, theirs.size, 1) };
  });
  return scored.filter(({ score }) => score >= 0.5).sort((a, b) => b.score - a.score)[0]?.candidate;
}

function linesOf(path: string): Set<string> {
  try {
    return new Set(readText(path).split(/\r?\n/));
  } catch (error) {
    if (error instanceof ReadError) return new Set();
    throw error;
  }
}
