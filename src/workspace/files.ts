import {
  closeSync,
  type Dirent,
  existsSync,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { formatBytes, LIMITS } from "../model/limits.ts";

/** A file could not be read. The message is the cause alone, without the path. */
export class ReadError extends Error {
  constructor(
    message: string,
    override readonly cause?: "too-large",
  ) {
    super(message);
  }
}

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

/** Turns a failure of the file system into a ReadError. */
function reading<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof ReadError) throw error;
    const isTooLarge = (error as NodeJS.ErrnoException).code === "ERR_STRING_TOO_LONG";
    throw new ReadError(causeOf(error), isTooLarge ? "too-large" : undefined);
  }
}

/** Throws ReadError. */
export function readText(path: string, mostBytes: number = LIMITS.manifestBytes): string {
  return withBytesOf(path, mostBytes, decodeText);
}

/** Throws ReadError. */
export function readBinary(path: string, mostBytes: number = LIMITS.manifestBytes): Buffer {
  return withBytesOf(path, mostBytes, (bytes) => Buffer.from(bytes));
}

/** The bytes are valid only until `use` returns. */
function withBytesOf<T>(path: string, mostBytes: number, use: (bytes: Buffer) => T): T {
  return reading(() => {
    const descriptor = openSync(path, "r");
    try {
      return use(readBytes(descriptor, mostBytes));
    } finally {
      closeSync(descriptor);
    }
  });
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
    if (size > mostBytes) throw new ReadError(`it is above the limit of ${formatBytes(mostBytes)}`, "too-large");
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

/** Whether a path leads to anything, following links. */
export function exists(path: string): boolean {
  return existsSync(path);
}

/** Whether a name is in use, even by a link that leads nowhere. */
export function isTaken(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** Throws ReadError if there is nothing to look at. */
export function isDirectory(path: string): boolean {
  return reading(() => statSync(path).isDirectory());
}

/** Throws ReadError. */
export function namesIn(directory: string): string[] {
  return reading(() => readdirSync(directory));
}

/** There are none in what cannot be read as a directory. */
export function entriesIn(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The regular files in and below a directory, with nothing ignored and no link followed. Throws ReadError. */
export function filesBelow(directory: string): string[] {
  return reading(() => readdirSync(directory, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

/** The files may be changing, so one that cannot be looked at counts as empty. */
export function bytesBelow(directory: string): number {
  const sizeOf = (entry: Dirent): number => {
    const path = join(directory, entry.name);
    return entry.isDirectory() ? bytesBelow(path) : (lstatSync(path, { throwIfNoEntry: false })?.size ?? 0);
  };
  return entriesIn(directory).reduce((total, entry) => total + sizeOf(entry), 0);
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

/** A pull request can commit a link, so one inside a repository must not lead out of it, whoever names it. */
export function linksOutOfRepository(path: string): boolean {
  const real = realPath(path);
  if (real === path) return false;
  const repository = [...ancestorsOf(dirname(path))].findLast((directory) => existsSync(join(directory, ".git")));
  return repository !== undefined && exists(path) && !isWithin(realPath(repository), real);
}
