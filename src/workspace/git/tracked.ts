// Files that were committed although `.gitignore` matches them, as `*secret*` matches an ExternalSecret's file.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { LIMITS } from "../../model/limits.ts";
import { ancestorsOf, exists, readText } from "../files.ts";
import { findProgram } from "../process.ts";

/** A copy of the base revision has no index, so its files are listed here. */
export const TRACKED_LIST = join(".git", "tracked-files");

/** Their absolute paths, and those of the directories above them. There are none if git cannot say. */
export function trackedThoughIgnored(repository: string): Set<string> {
  const list = join(repository, TRACKED_LIST);
  const names = (exists(list) ? readText(list) : askGit(repository)).split("\0").filter(Boolean);
  return new Set(names.flatMap((name) => [...ancestorsOf(join(repository, name))]));
}

function askGit(cwd: string): string {
  const program = findProgram("git");
  if (program === undefined) return "";
  const args = [
    "-c",
    "core.fsmonitor=false",
    "ls-files",
    "-z",
    "--cached",
    "--ignored",
    "--exclude-per-directory=.gitignore",
  ];
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined };
  const { status, stdout } = spawnSync(program, args, { cwd, env, encoding: "utf8", maxBuffer: LIMITS.manifestBytes });
  return status === 0 ? stdout : "";
}
