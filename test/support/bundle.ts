import { spawnSync } from "node:child_process";
import { join } from "node:path";

export const REPOSITORY = join(import.meta.dirname, "../..");
export const CLI = join(REPOSITORY, "dist/cli.js");

/** Runs the built CLI to its end. */
export function runCli(args, options = {}) {
  return spawnSync(process.execPath, [CLI, ...args], { encoding: "utf8", maxBuffer: 1 << 28, ...options });
}
