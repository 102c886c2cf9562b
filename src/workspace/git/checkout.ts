// Writes a commit's files into a temporary directory.
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unique } from "../../util/collections.ts";
import { BaseError } from "../../model/base-error.ts";
import { causeOf } from "../files.ts";
import type { Repository, TreeEntry } from "./repository.ts";

/** Ignored files that a render needs and that no commit has: fetched charts, and local variables. */
const LOCAL_INPUT = /(^|\/)charts\/([^/]+\.tgz)?$|\.tfvars(\.json)?$|\.env$/;
/** Large, and never part of a manifest. */
const IRRELEVANT = /(^|\/)node_modules\/|\.(mp4|mov|psd|pdf|zip|jar|exe|dll|so|dylib|iso|onnx|parquet)$/i;

/** Returns the paths that it wrote, from the top of the repository. */
export async function checkOut(repository: Repository, commit: string, destination: string): Promise<string[]> {
  const [tree, skipped, ignored] = await Promise.all([
    repository.tree(commit),
    repository.skipped(),
    repository.ignored(),
  ]);
  // What a sparse checkout leaves out would otherwise look deleted.
  const absent = new Set(skipped.filter((path) => !existsSync(join(repository.path, path))));
  const entries = tree.filter(({ path }) => isSafe(path) && !absent.has(path) && !IRRELEVANT.test(path));
  const ofKind = (wanted: TreeEntry["kind"]): TreeEntry[] => entries.filter(({ kind }) => kind === wanted);

  try {
    for (const directory of unique(entries.map(({ path }) => dirname(path)))) {
      mkdirSync(join(destination, directory), { recursive: true });
    }
    for await (const [{ path }, content] of repository.contents(ofKind("file"))) {
      writeFileSync(join(destination, path), content);
    }
    for (const path of ignored.filter((candidate) => LOCAL_INPUT.test(candidate))) {
      const copy = join(destination, path);
      if (existsSync(dirname(copy))) cpSync(join(repository.path, path), copy, { recursive: true, force: false });
    }
  } catch (error) {
    throw error instanceof BaseError
      ? error
      : new BaseError(`cannot write a copy of the base revision: ${causeOf(error)}`);
  }
  for (const { id, path } of ofKind("submodule")) {
    const submodule = repository.submodule(path);
    const isThere = existsSync(join(submodule.path, ".git")) && (await submodule.commitOf(id)) !== undefined;
    if (isThere) await checkOut(submodule, id, join(destination, path));
  }
  // Links come last, so that nothing is written through one.
  for await (const [{ path }, target] of repository.contents(ofKind("link"))) link(target, join(destination, path));
  return ofKind("file").map(({ path }) => path);
}

/** Loaders read nothing above a `.git`, and tell by its remotes whether a Flux or Argo CD source is this repository. */
export function markAsRepository(destination: string, { path }: Repository): void {
  const config = join(path, ".git", "config");
  const urls = existsSync(config) ? (readFileSync(config, "utf8").match(/^\s*url = .*/gm) ?? []) : [];
  mkdirSync(join(destination, ".git"), { recursive: true });
  const withoutCredentials = urls.map((line) => line.replace(/\/\/[^/]*@/, "//"));
  writeFileSync(join(destination, ".git", "config"), withoutCredentials.join("\n"));
}

/** git would refuse to check out the others too. */
function isSafe(path: string): boolean {
  return path.split(/[/\\]/).every((name) => name !== "" && name !== ".." && name.toLowerCase() !== ".git");
}

function link(target: Buffer, path: string): void {
  try {
    symlinkSync(target, path);
  } catch {
    // Windows may not allow links; the base then lacks the file, which can only make more findings new.
  }
}
