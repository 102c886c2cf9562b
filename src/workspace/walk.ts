import { type Dirent, existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import {
  ancestorsOf,
  causeOf,
  isWithin,
  kindOfPath,
  ReadError,
  readText,
  repositoryOf,
  withForwardSlashes,
} from "./files.ts";
import type { Workspace } from "./workspace.ts";

/** A directory with what is ignored left out. Paths are absolute. */
export interface Directory {
  readonly path: string;
  /** Files and subdirectories together, by the bytes of their names, which is kubectl's order. */
  readonly entries: readonly (string | Directory)[];
  /** Entries that could not be read, each with the cause. */
  readonly unreadable: readonly { readonly path: string; readonly cause: string }[];
}

interface GitIgnore {
  readonly directory: string;
  readonly patterns: Ignore;
}

const CANDIDATE = /\.(ya?ml|json|tf|tofu)$/i;

/** Where tools keep their own files, at any depth. */
const TOOL_DIRECTORY =
  /^(node_modules|\.(git|github|gitlab|hg|svn|jj|idea|vscode|terraform|terragrunt-cache|cache|venv|direnv|tox|yarn|next))$/;

export function hasManifestExtension(path: string): boolean {
  return /\.(ya?ml|json)$/.test(path);
}

export function walk(start: string, workspace: Workspace, onSkip?: (path: string, reason: string) => void): Directory {
  const isTop = (path: string): boolean => path === workspace.cwd || existsSync(join(path, ".git"));

  function whyLeftOut(path: string, entry: Dirent, gitIgnores: readonly GitIgnore[]): string | undefined {
    if (workspace.isIgnored(path)) return "matches ignore in the config";
    // kubectl enters dot-directories, but nobody applies those of a repository's top, such as .archive.
    if (entry.name.startsWith(".") && entry.isDirectory() && isTop(dirname(path)))
      return "a dot-directory at the top, which is read only if it is named";
    // Git ignores nothing that it tracks. Only a file that could matter is worth asking it about.
    const isTracked = (): boolean => (entry.isDirectory() || CANDIDATE.test(entry.name)) && workspace.isTracked(path);
    if (isGitIgnored(gitIgnores, path, entry.isDirectory()) && !isTracked()) return "matches .gitignore";
    const isLinkedDirectory = entry.isSymbolicLink() && statSync(path).isDirectory();
    return isLinkedDirectory ? "a symbolic link to a directory, which kubectl does not enter" : undefined;
  }

  function visit(path: string, inherited: readonly GitIgnore[]): Directory {
    const found = readdirSync(path, { withFileTypes: true }).sort((a, b) => compareBytes(a.name, b.name));
    const gitIgnores = found.some((entry) => entry.name === ".gitignore" && entry.isFile())
      ? [...inherited, ...gitIgnoreIn(path)]
      : inherited;
    const entries: (string | Directory)[] = [];
    const unreadable: { path: string; cause: string }[] = [];
    for (const entry of found) {
      const child = path.endsWith(sep) ? path + entry.name : path + sep + entry.name;
      if (entry.isDirectory() && TOOL_DIRECTORY.test(entry.name)) continue;
      const matters = entry.isDirectory() || CANDIDATE.test(entry.name);
      try {
        const reason = whyLeftOut(child, entry, gitIgnores);
        if (reason === undefined)
          entries.push(entry.isDirectory() ? visit(child, gitIgnores) : checkedFile(child, entry));
        else if (matters || entry.isSymbolicLink()) onSkip?.(child, reason);
      } catch (error) {
        if (matters) unreadable.push({ path: child, cause: causeOf(error) });
      }
    }
    return { path, entries, unreadable };
  }

  function checkedFile(path: string, entry: Dirent): string {
    if (entry.isFile()) return path;
    if (entry.isSymbolicLink() && !workspace.contains(path))
      throw new Error("it links to a file outside the repository");
    // Opening a pipe or a device could wait for ever.
    if (!statSync(path).isFile()) throw new Error("it is not a regular file");
    return path;
  }

  try {
    return visit(start, workspace.mountOf(start) === undefined ? gitIgnoresAbove(start) : []);
  } catch (error) {
    return { path: start, entries: [], unreadable: [{ path: start, cause: causeOf(error) }] };
  }
}

/** Every file in and below a directory, depth first. */
export function filesIn({ entries }: Directory): string[] {
  return entries.flatMap((entry) => (typeof entry === "string" ? entry : filesIn(entry)));
}

/** A directory and each one below it. */
export function directoriesIn(directory: Directory): Directory[] {
  return [directory, ...directory.entries.flatMap((entry) => (typeof entry === "string" ? [] : directoriesIn(entry)))];
}

/** UTF-16 order differs from UTF-8's only beyond the surrogates. */
function compareBytes(a: string, b: string): number {
  if (/[\ud800-\uffff]/.test(a + b)) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a < b ? -1 : 1;
}

function gitIgnoreIn(directory: string): GitIgnore[] {
  try {
    return [{ directory, patterns: ignore({ ignorecase: false }).add(readText(join(directory, ".gitignore"))) }];
  } catch (error) {
    if (error instanceof ReadError) return [];
    throw error;
  }
}

/** None if they ignore `start` itself: whoever names a directory of rendered output wants it linted. */
function gitIgnoresAbove(start: string): GitIgnore[] {
  const found = gitIgnoresOver(start);
  return isGitIgnored(found, start, true) || isGitIgnored(found, join(start, "any"), false) ? [] : found;
}

function gitIgnoresOver(path: string): GitIgnore[] {
  const repository = repositoryOf(path);
  if (repository === undefined) return [];
  const above = [...ancestorsOf(path)].slice(1).filter((directory) => isWithin(repository, directory));
  return above
    .reverse()
    .filter((directory) => kindOfPath(join(directory, ".gitignore")) === "file")
    .flatMap(gitIgnoreIn);
}

export function wouldBeGitIgnored(path: string): boolean {
  const found = gitIgnoresOver(path);
  return isGitIgnored(found, path, false) || isGitIgnored(found, path, true);
}

function isGitIgnored(gitIgnores: readonly GitIgnore[], path: string, isDirectory: boolean): boolean {
  let ignored = false;
  for (const { directory, patterns } of gitIgnores) {
    const verdict = patterns.test(withForwardSlashes(relative(directory, path)) + (isDirectory ? "/" : ""));
    if (verdict.ignored || verdict.unignored) ignored = verdict.ignored;
  }
  return ignored;
}
