// The linted tree as loaders see it. It holds the read policy: which files the input's own content may lead to.
import { dirname, join, posix, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { getOrCreate } from "../util/collections.ts";
import { nearestSpelling } from "../util/wording.ts";
import { type ParsedText, parseText } from "../yaml/parse.ts";
import { SourceText } from "../yaml/source-text.ts";
import {
  ancestorsOf,
  displayPath,
  entriesIn,
  isWithin,
  kindOfPath,
  linksOutOfRepository,
  namesIn,
  type PathKind,
  ReadError,
  readText,
  realPath,
  repositoryOf,
  withForwardSlashes,
} from "./files.ts";
import { trackedThoughIgnored } from "./git/tracked.ts";
import { type Directory, filesIn, walk, wouldBeGitIgnored } from "./walk.ts";

export const OUTSIDE = "it is outside the repository";

export interface WorkspaceOptions {
  readonly cwd: string;
  /** The linted paths. Their repositories bound what may be read. */
  readonly paths: readonly string[];
  /** The config's `ignore`, as absolute globs. */
  readonly ignore: readonly string[];
  /** Told of each file or directory that a walk leaves out. */
  readonly onSkip?: (path: string, reason: string) => void;
  readonly onProgress?: (message: string) => void;
}

/** Every path that it takes or returns is absolute. */
export class Workspace {
  readonly cwd: string;
  /** Whether a path matches the config's `ignore`. */
  readonly isIgnored: (path: string) => boolean;
  private readonly realCwd: string;
  private boundaries: string[] | undefined;
  private readonly admitted = new Set<string>();
  /** The directories that hold remote sources, each with the name under which it is shown. */
  private readonly mounts = new Map<string, string>();
  private readonly tracked = new Map<string, ReadonlySet<string>>();
  private readonly submodules = new Map<string, string[]>();
  private readonly parsed = new Map<string, ParsedText>();
  private readonly realPaths = new Map<string, string>();
  private readonly repositories = new Map<string, string | undefined>();
  private readonly trees = new Map<string, Directory>();
  private readonly remotes = new Map<string, string[]>();

  constructor(readonly options: WorkspaceOptions) {
    this.cwd = options.cwd;
    this.realCwd = realPath(options.cwd);
    this.isIgnored = globMatcher(options.ignore);
  }

  /** A path as reports show it. */
  display(path: string): string {
    const mount = this.mountOf(path);
    if (mount === undefined) return displayPath(this.cwd, path);
    return (this.mounts.get(mount) ?? "") + withForwardSlashes(path.slice(mount.length));
  }

  /** Lets a fetched source, or the local copy of one, be read. Its files are shown below `label`. */
  mount(directory: string, label: string): string {
    const path = this.canonical(directory);
    if (!this.mounts.has(path)) this.mounts.set(path, label);
    return path;
  }

  /** The top of the remote source that holds a path. */
  mountOf(path: string): string | undefined {
    return this.mounts.size === 0 ? undefined : [...ancestorsOf(path)].find((it) => this.mounts.has(it));
  }

  /** Whether a file, as it is shown, is part of a remote source, which the user cannot edit. */
  isRemote(file: string): boolean {
    return [...this.mounts.values()].some((label) => file === label || file.startsWith(`${label}/`));
  }

  /** With every link resolved. The tree is taken not to change during a run. */
  realPath(path: string): string {
    return getOrCreate(this.realPaths, path, realPath);
  }

  /** One spelling for each file: links are resolved, except those that lead to the working directory. */
  canonical(path: string): string {
    const real = this.realPath(path);
    const { cwd, realCwd } = this;
    return cwd !== realCwd && isWithin(realCwd, real) ? resolve(cwd, relative(realCwd, real)) : real;
  }

  /** Where `written` leads from a directory, as the renderers resolve it. */
  resolve(directory: string, written: string): string {
    return this.canonical(resolve(this.realPath(directory), written));
  }

  /** Whether a path lies in the repository of a linted path or, without one, below that path or the working directory. */
  contains(path: string): boolean {
    const starts = (): string[] =>
      [this.cwd, ...this.options.paths.filter((it) => !linksOutOfRepository(it))].map((it) => this.realPath(it));
    this.boundaries ??= [...new Set(starts().map((start) => this.repositoryOf(start) ?? start))];
    const real = this.realPath(path);
    return this.boundaries.some((boundary) => isWithin(boundary, real));
  }

  /** Whether a path may be read: the workspace contains it, or it is in a directory that `admit` has let in. */
  allows(path: string): boolean {
    if (this.contains(path) || this.mountOf(this.canonical(path)) !== undefined) return true;
    const real = this.realPath(path);
    return [...this.admitted].some((directory) => isWithin(directory, real));
  }

  /**
   * Outside git nothing says where a project ends, and `../../base` must still work. So there, and only there,
   * a directory that `from` names as a base, chart or source may be read too.
   */
  admit(directory: string, from: string): boolean {
    if (
      !this.allows(directory) &&
      this.repositoryOf(this.realPath(from)) === undefined &&
      this.mountOf(from) === undefined
    )
      this.admitted.add(this.realPath(directory));
    return this.allows(directory);
  }

  /** What is at a path, following links. */
  kindOf(path: string): PathKind {
    return kindOfPath(path);
  }

  /** The names in a directory, sorted. There are none if it may not or cannot be read. */
  list(directory: string): string[] {
    try {
      return this.allows(directory) ? namesIn(directory).sort() : [];
    } catch (error) {
      if (error instanceof ReadError) return [];
      throw error;
    }
  }

  /** Everything below a directory that is not ignored. */
  walk(directory: string): Directory {
    const tree = walk(directory, this, this.options.onSkip);
    this.trees.set(directory, tree);
    return tree;
  }

  /** The same, for a look around that is no part of the lint, so nothing is recorded as skipped. */
  survey(directory: string): Directory {
    return getOrCreate(this.trees, directory, () => walk(directory, this));
  }

  /** The files that a pattern matches. There are none for a plain path. */
  glob(directory: string, pattern: string): string[] {
    const { base, glob } = picomatch.scan(withForwardSlashes(pattern));
    const start = this.resolve(directory, base);
    if (glob === "" || !this.allows(start)) return [];
    const matches = picomatch(glob, { dot: true });
    return filesIn(this.survey(start)).filter((file) => matches(withForwardSlashes(relative(start, file))));
  }

  /** Whether git would ignore a file at this path. */
  isGitIgnored(path: string): boolean {
    return this.mountOf(path) === undefined && wouldBeGitIgnored(path) && !this.isTracked(path);
  }

  /** For a path that `.gitignore` matches: whether git tracks it, or something below it, all the same. */
  isTracked(path: string): boolean {
    const repository = this.repositoryOf(dirname(path));
    return repository !== undefined && getOrCreate(this.tracked, repository, trackedThoughIgnored).has(path);
  }

  /** The submodules, of the repository that holds a path, whose files are not there. */
  absentSubmodules(path: string): string[] {
    const repository = this.repositoryOf(path);
    if (repository === undefined) return [];
    return getOrCreate(this.submodules, repository, () => {
      const listed = this.tryRead(join(repository, ".gitmodules"))?.text.matchAll(/^\s*path *= *(.*\S)/gm) ?? [];
      return [...listed]
        .map(([, written = ""]) => join(repository, written))
        .filter((it) => entriesIn(it).length === 0);
    });
  }

  isInAbsentSubmodule(path: string): boolean {
    return this.absentSubmodules(path).some((submodule) => isWithin(submodule, path));
  }

  /** Reads a file that the input's content names, if the policy allows it. Throws ReadError. */
  read(path: string): SourceText {
    if (!this.allows(path)) throw new ReadError(OUTSIDE);
    const kind = kindOfPath(path);
    // Opening a pipe or a device could wait for ever.
    if (kind !== "file" && kind !== "missing") throw new ReadError("it is not a regular file");
    return this.readNamed(path);
  }

  /** Reads a file that the user named or `walk` found, wherever it is. Throws ReadError. */
  readNamed(path: string): SourceText {
    return new SourceText(this.display(path), readText(path));
  }

  /** As `read`, for files whose absence is reported elsewhere or does not matter. */
  tryRead(path: string): SourceText | undefined {
    try {
      return this.read(path);
    } catch (error) {
      if (error instanceof ReadError) return undefined;
      throw error;
    }
  }

  /** A file's YAML documents, or none if it cannot be read. The values are shared: do not change them. */
  parse(path: string): ParsedText {
    return getOrCreate(this.parsed, path, () => {
      const source = this.tryRead(path);
      return source ? parseText(source) : { documents: [], faults: [] };
    });
  }

  /** The top of the git repository that holds a path. */
  repositoryOf(path: string): string | undefined {
    return getOrCreate(this.repositories, path, repositoryOf);
  }

  /** The URLs of a repository's remotes. */
  remoteUrls(repository: string): string[] {
    return getOrCreate(this.remotes, repository, () => {
      try {
        return [...readText(join(repository, ".git", "config")).matchAll(/^\s*url = (.*)/gm)].map(
          ([, url = ""]) => url,
        );
      } catch (error) {
        if (error instanceof ReadError) return [];
        throw error;
      }
    });
  }

  /** Advice for a relative path whose last step is misspelt. */
  didYouMean(directory: string, written: string): string | undefined {
    const { dir, base } = posix.parse(written);
    const near = nearestSpelling(base, this.list(resolve(directory, dir)));
    return near === undefined ? undefined : `did you mean "${posix.join(dir, near)}"?`;
  }
}

function globMatcher(globs: readonly string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const matches = picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
  return (path) => matches(withForwardSlashes(path));
}
