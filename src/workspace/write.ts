// Everything that a run writes: files in a temporary directory, and the config file that `init` makes.
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Makes the directories above it too. */
export function makeDirectory(path: string): void {
  mkdirSync(path, { recursive: true });
}

export function writeFile(path: string, content: string | Buffer): void {
  makeDirectory(dirname(path));
  writeFileSync(path, content);
}

/** Fails if anything is at the path already, even a link that leads nowhere. */
export function createFile(path: string, content: string): void {
  writeFileSync(path, content, { flag: "wx" });
}

/** What is at `to` is removed first, so that a link there is not written through. */
export function copyFile(from: string, to: string): void {
  makeDirectory(dirname(to));
  rmSync(to, { force: true, recursive: true });
  copyFileSync(from, to);
}
