// Which files a kustomization, chart or application may lead to.
import { existsSync, readdirSync, statSync } from "node:fs";
import { posix, relative, resolve } from "node:path";
import { memoize } from "../util/memoize.ts";
import { nearestSpelling } from "../util/wording.ts";
import type { LoadContext } from "../sources/context.ts";
import { isWithin, ReadError, realPath, repositoryOf } from "./files.ts";
import type { SourceText } from "../yaml/source-text.ts";
import { type ParsedText, parseText } from "../yaml/parse.ts";

export const OUTSIDE = "it is outside the repository";

class Reach {
  private readonly admitted = new Set<string>();
  private readonly realCwd: string;

  constructor(private readonly context: LoadContext) {
    this.realCwd = realPath(context.cwd);
  }

  /** One spelling for each file: links are resolved, except those that lead to the working directory. */
  settle(path: string): string {
    const real = realPath(path);
    const { cwd } = this.context;
    return cwd !== this.realCwd && isWithin(this.realCwd, real) ? resolve(cwd, relative(this.realCwd, real)) : real;
  }

  /** Where `written` leads from a directory, as the renderers resolve it. */
  resolve(directory: string, written: string): string {
    return this.settle(resolve(realPath(directory), written));
  }

  allows(path: string): boolean {
    if (this.context.mayRead(path)) return true;
    const real = realPath(path);
    return [...this.admitted].some((directory) => isWithin(directory, real));
  }

  /**
   * Outside git nothing says where a project ends, and `../../base` must still work. So there, and only there,
   * a directory that `from` names as a base, chart or source may be read too.
   */
  admit(directory: string, from: string): boolean {
    if (!this.allows(directory) && repositoryOf(realPath(from)) === undefined) this.admitted.add(realPath(directory));
    return this.allows(directory);
  }

  /** Throws ReadError. */
  read(path: string): SourceText {
    if (!this.allows(path)) throw new ReadError(OUTSIDE);
    if (existsSync(path) && kindOfPath(path) !== "file") throw new ReadError("it is not a regular file");
    return this.context.read(path);
  }

  /** For files whose absence the renderer reports, or that are read again only to find a line. */
  tryRead(path: string): SourceText | undefined {
    try {
      return this.read(path);
    } catch (error) {
      if (error instanceof ReadError) return undefined;
      throw error;
    }
  }

  /** The names in a directory; none if it cannot be read. */
  list(directory: string): string[] {
    try {
      return this.allows(directory) ? readdirSync(directory).sort() : [];
    } catch {
      return [];
    }
  }

  private readonly parsed = new Map<string, ParsedText>();

  /** Empty if the file cannot be read. The values are shared: do not change them. */
  parse(path: string): ParsedText {
    let parsed = this.parsed.get(path);
    if (!parsed) {
      const source = this.tryRead(path);
      this.parsed.set(path, (parsed = source ? parseText(source) : { documents: [], faults: [] }));
    }
    return parsed;
  }
}

export const reachOf = memoize((context: LoadContext) => new Reach(context));

export function kindOfPath(path: string): "file" | "directory" | "other" | "missing" {
  try {
    const stats = statSync(path);
    return stats.isFile() ? "file" : stats.isDirectory() ? "directory" : "other";
  } catch {
    return "missing";
  }
}

/** Advice for a relative path whose last step is misspelt. */
export function didYouMeanPath(directory: string, written: string, context: LoadContext): string | undefined {
  const { dir, base } = posix.parse(written);
  const near = nearestSpelling(base, reachOf(context).list(resolve(directory, dir)));
  return near === undefined ? undefined : `did you mean "${posix.join(dir, near)}"?`;
}
