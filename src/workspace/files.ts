import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { formatBytes, LIMITS } from "./limits.ts";

/** A file could not be read. The message is the cause alone, without the path. */
export class ReadError extends Error {}

const CAUSES: Record<string, string> = {
  ENOENT: "it does not exist",
  EACCES: "permission denied",
  EPERM: "permission denied",
  EISDIR: "it is a directory",
  ENOTDIR: "a part of its path is not a directory",
  ELOOP: "its symbolic links form a loop",
};

/** A file system error in plain words. */
export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? error.message;
}

/** Throws ReadError. */
export function readText(path: string, mostBytes: number = LIMITS.manifestBytes): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    return decodeText(readBytes(descriptor, mostBytes));
  } catch (error) {
    throw new ReadError(causeOf(error));
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Most manifests fit in here, which spares each a stat and an allocation. */
const scratch = Buffer.allocUnsafeSlow(64 * 1024);

function readBytes(descriptor: number, mostBytes: number): Buffer {
  for (let [buffer, length] = [scratch, 0]; ;) {
    const read = readSync(descriptor, buffer, length, buffer.length - length, null);
    if (read === 0) return buffer.subarray(0, length);
    length += read;
    if (length < buffer.length) continue;
    // A pipe has no size, so its buffer doubles.
    const size = Math.max(fstatSync(descriptor).size, length);
    if (size > mostBytes) throw new Error(`it is above the limit of ${formatBytes(mostBytes)}`);
    const larger = Buffer.allocUnsafeSlow(Math.min(Math.max(size, 2 * length), mostBytes) + 1);
    buffer.copy(larger);
    buffer = larger;
  }
}

/** UTF-8, or UTF-16 with a byte order mark, as kubectl reads them. Lines that end in CR alone get LF. */
export function decodeText(bytes: Buffer): string {
  const text = decodeBytes(bytes);
  return text.includes("\n") ? text : text.replaceAll("\r", "\n");
}

function decodeBytes(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  const hasMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  return bytes.toString("utf8", hasMark ? 3 : 0);
}

export type PathKind = "file" | "directory" | "other" | "missing";

/** What is at a path, following links. What cannot be looked at counts as missing. */
export function kindOfPath(path: string): PathKind {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return !stats ? "missing" : stats.isFile() ? "file" : stats.isDirectory() ? "directory" : "other";
  } catch {
    return "missing";
  }
}

/** Throws ReadError. */
export function namesIn(directory: string): string[] {
  try {
    return readdirSync(directory);
  } catch (error) {
    throw new ReadError(causeOf(error));
  }
}

export function withForwardSlashes(path: string): string {
  return sep === "/" ? path : path.replaceAll(sep, "/");
}

/** A path as reports show it. */
export function displayPath(cwd: string, path: string): string {
  const isPlainlyBelow = path.startsWith(cwd) && path[cwd.length] === sep;
  return withForwardSlashes(isPlainlyBelow ? path.slice(cwd.length + 1) : relative(cwd, path)) || ".";
}

export function isWithin(directory: string, path: string): boolean {
  const way = relative(directory, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** With symbolic links resolved, if it exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/** `directory` and each one above it, nearest first. */
export function* ancestorsOf(directory: string): Generator<string> {
  let current = directory;
  for (; dirname(current) !== current; current = dirname(current)) yield current;
  yield current;
}

export function repositoryOf(path: string): string | undefined {
  return [...ancestorsOf(path)].find((directory) => existsSync(join(directory, ".git")));
}
