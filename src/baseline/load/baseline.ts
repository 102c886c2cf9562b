// Loads the base revision's counterpart of each environment.
import { dirname, join, parse, relative, resolve } from "node:path";
import { type InputOptions, UsageError } from "../../model/options.ts";
import type { Settings } from "../../model/settings.ts";
import { CONFIG_FILE, resolveSettings, sourceFlag } from "../../config/settings.ts";
import type { LoadOptions } from "../../sources/context.ts";
import { type Environment, loadEnvironment } from "../../sources/environment.ts";
import { ancestorsOf, exists, isDirectory, isWithin, realPath } from "../../workspace/files.ts";
import { TRACKED_LIST } from "../../workspace/git/tracked.ts";
import { withTemporaryDirectory } from "../../workspace/process.ts";
import { copyFile, makeDirectory, writeFile } from "../../workspace/write.ts";
import { basePaths } from "./base-paths.ts";
import { checkOut, markAsRepository } from "../../workspace/git/checkout.ts";
import type { Revision } from "../../workspace/git/revision.ts";
import { withoutVolatile } from "./volatile.ts";

/** The base revision, written at the repository's own absolute path under a temporary root, so all names agree. */
export interface Mirror {
  copyOf(original: string): string;
  originalOf(copy: string): string;
  /** The top of the copy. */
  readonly top: string;
  /** The copies of files that the working tree no longer has. */
  readonly gone: readonly string[];
}

export interface BaselineOptions {
  readonly revision: Revision;
  readonly options: InputOptions;
  readonly ruleIds: readonly string[];
}

export interface Pair {
  readonly head: Environment;
  readonly base: Environment;
}

/** `use` gets a base for each of `heads`. Lines are found lazily, so the files last until it is done. */
export function withBaseline<T>(
  heads: readonly Environment[],
  { revision, options, ruleIds }: BaselineOptions,
  use: (pairs: Pair[]) => T,
): Promise<T> {
  return withTemporaryDirectory(async (directory) => {
    options.onProgress?.(`reading ${revision.ref}`);
    const mirror = await createMirror(revision, directory);
    const settingsOf = await baseSettings(heads, mirror, options, ruleIds);
    const pairs: Pair[] = [];
    const renderedForHead = heads[0]?.renders.keys() ?? new Set();
    for (const head of heads)
      pairs.push({ head, base: await loadBase(head, settingsOf(head), mirror, renderedForHead, options) });
    return use(pairs);
  });
}

async function createMirror({ repository, commit }: Revision, directory: string): Promise<Mirror> {
  const { root } = parse(repository.path);
  const realTop = realPath(repository.path);
  const viaTop = (path: string): string =>
    !isWithin(repository.path, path) && isWithin(realTop, realPath(path))
      ? join(repository.path, relative(realTop, realPath(path)))
      : path;
  const copyOf = (original: string): string =>
    isWithin(directory, original) ? original : join(directory, viaTop(original).slice(parse(original).root.length));
  const top = copyOf(repository.path);
  markAsRepository(top, repository);
  const files = commit === undefined ? [] : await checkOut(repository, commit, top);
  writeFile(join(top, TRACKED_LIST), files.join("\0"));
  const gone = files.filter((file) => !exists(join(repository.path, file))).map((file) => join(top, file));
  return { top, gone, copyOf, originalOf: (copy) => join(root, relative(directory, copy)) };
}

/**
 * The base has its own config, since pools and `external` may have changed there. Where it has none that works, or
 * none with this cluster, today's stands in: adopting the linter must not make the old faults new.
 */
async function baseSettings(
  heads: readonly Environment[],
  mirror: Mirror,
  options: InputOptions,
  ruleIds: readonly string[],
): Promise<(head: Environment) => Settings | undefined> {
  const original = resolve(options.cwd ?? ".");
  const cwd = mirror.copyOf(original);
  makeOwnDirectory(cwd);
  const copies = (paths: readonly string[] | undefined): string[] | undefined =>
    paths?.map((path) => (path === "-" ? path : mirror.copyOf(resolve(original, path))));
  const { paths, snapshot, values, varFile } = options;
  // A local copy that a flag names, and the cache, are the same for both revisions.
  const source = options.source?.map((text) => sourceFlag(text, original)).map(({ url, path }) => `${url}=${path}`);
  const moved = {
    source,
    cacheDir: heads[0]?.settings.cacheDirectory,
    paths: copies(paths),
    snapshot: copies(snapshot),
    values: copies(values),
    varFile: copies(varFile),
  };
  const under = (config: string | false): Promise<Settings[]> =>
    resolveSettings({ ...options, ...moved, config }, cwd, ruleIds).catch((error: unknown) => {
      if (error instanceof UsageError) return [];
      throw error;
    });

  const current = heads[0]?.settings.configFile;
  const deleted = [...ancestorsOf(cwd)]
    .map((above) => join(above, CONFIG_FILE))
    .find((path) => mirror.gone.includes(path));
  const earlier = current === undefined ? options.config !== false && deleted : mirror.copyOf(current);
  const found = await under(earlier ?? false);
  const named = ({ settings }: Environment): Settings | undefined => found.find(({ name }) => name === settings.name);
  if (heads.every(named)) return named;
  if (current === undefined) found.push(...(await under(false)));
  else found.push(...(await under(standIn(current, mirror))));
  return named;
}

function standIn(original: string, mirror: Mirror): string {
  const copy = mirror.copyOf(original);
  if (!makeOwnDirectory(dirname(copy))) return copy;
  copyFile(original, copy);
  return copy;
}

/** False if the base has a file or a link on the way, which must not be written through. */
function makeOwnDirectory(path: string): boolean {
  const existing = [...ancestorsOf(path)].find(exists) ?? path;
  if (realPath(existing) !== existing || !isDirectory(existing)) return false;
  makeDirectory(path);
  return true;
}

async function loadBase(
  head: Environment,
  written: Settings | undefined,
  mirror: Mirror,
  renderedForHead: ReadonlySet<string>,
  { onProgress }: InputOptions,
): Promise<Environment> {
  const cwd = mirror.copyOf(head.cwd);
  const { snapshot, renders } = head;
  const empty = {
    cwd,
    settings: written ?? head.settings,
    snapshot,
    renders,
    roots: [],
    files: new Set<string>(),
    skipped: [],
  };
  if (!written) return empty;
  // A values file that is new was not part of the base; one from outside the repository is the same for both.
  const present = (files: readonly string[]): string[] =>
    files
      .map((file) => mirror.copyOf(file))
      .flatMap((file) => (isWithin(mirror.top, file) ? (exists(file) ? file : []) : mirror.originalOf(file)));
  const settings: Settings = {
    ...written,
    paths: written.paths.filter((path) => path !== "-").map((path) => mirror.copyOf(path)),
    snapshot: [...written.snapshot, ...head.settings.snapshot.map((path) => mirror.copyOf(path))],
    varFiles: present(written.varFiles),
    // A local copy that the base lacks, because git ignores it or the change adds it, serves the base too.
    sources: [...written.sources.filter(({ path }) => exists(path)), ...head.settings.sources],
    helm: written.helm.map((chart) => ({ ...chart, values: chart.values && present(chart.values) })),
  };
  const base: LoadOptions = { cwd, settings, snapshot, renders, onProgress, readStdin: () => Promise.resolve("") };
  const paths = await basePaths(base, head, mirror);
  const load = (): Promise<Environment> => loadEnvironment({ ...base, settings: { ...settings, paths } });
  try {
    return paths.length === 0
      ? empty
      : await withoutVolatile(await load(), head, () => renders.resampling(renderedForHead, load));
  } catch (error) {
    // Such as a directory that had no manifests yet.
    if (error instanceof UsageError) return empty;
    throw error;
  }
}
