import type { Skipped } from "../model/report.ts";
import type { Settings } from "../model/settings.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { displayPath, isWithin, readText, ReadError, realPath, repositoryOf } from "../workspace/files.ts";
import { SourceText } from "../yaml/source-text.ts";

export interface LoadOptions {
  readonly cwd: string;
  readonly settings: Settings;
  readonly snapshot: Snapshot | undefined;
  readonly readStdin: () => Promise<string>;
  readonly onProgress: ((message: string) => void) | undefined;
}

/** What every loader shares while one environment is read. Paths given to it are absolute. */
export class LoadContext {
  readonly cwd: string;
  readonly settings: Settings;
  readonly snapshot: Snapshot | undefined;
  readonly readStdin: () => Promise<string>;
  readonly progress: (message: string) => void;
  /** The files that gave objects, as they are shown. */
  readonly examined = new Set<string>();
  private readonly reasons = new Map<string, string>();
  private boundaries: string[] | undefined;

  constructor({ cwd, settings, snapshot, readStdin, onProgress }: LoadOptions) {
    this.cwd = cwd;
    this.settings = settings;
    this.snapshot = snapshot;
    this.readStdin = readStdin;
    this.progress = onProgress ?? (() => undefined);
  }

  display(path: string): string {
    return displayPath(this.cwd, path);
  }

  skip(path: string, reason: string): void {
    this.reasons.set(this.display(path), reason);
  }

  get skipped(): Skipped[] {
    return [...this.reasons].filter(([file]) => !this.examined.has(file)).map(([file, reason]) => ({ file, reason }));
  }

  /**
   * Whether a path that the input's content leads to (a link, a base, a module) may be read. It must lie in the
   * repository of a linted path or, where there is none, below that path or the working directory.
   */
  mayRead(path: string): boolean {
    const starts = (): string[] => [this.cwd, ...this.settings.paths].map(realPath);
    this.boundaries ??= [...new Set(starts().map((start) => repositoryOf(start) ?? start))];
    const real = realPath(path);
    return this.boundaries.some((boundary) => isWithin(boundary, real));
  }

  /** Reads a file that the input's content names. Throws ReadError. */
  readReferenced(path: string): SourceText {
    if (!this.mayRead(path)) throw new ReadError("it is outside the repository");
    return this.read(path);
  }

  /** Reads a file that the user named or `walk` found. Throws ReadError. */
  read(path: string): SourceText {
    return new SourceText(this.display(path), readText(path));
  }
}
