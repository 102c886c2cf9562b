import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import type { InputOptions } from "../model/options.ts";
import type { Skipped } from "../model/report.ts";
import type { Root } from "../model/root.ts";
import type { Settings } from "../model/settings.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { resolveSettings } from "../config/settings.ts";
import { RenderCache } from "../workspace/render-cache.ts";
import { LoadContext, type LoadOptions } from "./context.ts";
import { discoverRoots } from "./discover.ts";
import { decodeText } from "../workspace/files.ts";
import { readSnapshot } from "../snapshot/read/read.ts";

/** Everything read for one entry of `clusters:`, or for the whole run if there is none. */
export interface Environment {
  readonly cwd: string;
  readonly settings: Settings;
  readonly snapshot: Snapshot | undefined;
  readonly roots: readonly Root[];
  readonly files: ReadonlySet<string>;
  readonly skipped: readonly Skipped[];
  readonly renders: RenderCache;
}

/** `live` takes the place of any snapshot files. */
export async function loadEnvironments(
  options: InputOptions,
  ruleIds: readonly string[],
  live?: Snapshot,
): Promise<Environment[]> {
  const cwd = resolve(options.cwd ?? ".");
  let stdin: Promise<string> | undefined = options.stdin === undefined ? undefined : Promise.resolve(options.stdin);
  const readStdin = (): Promise<string> => (stdin ??= buffer(process.stdin).then(decodeText));
  const environments: Environment[] = [];
  const all = await resolveSettings(options, cwd, ruleIds);
  const renders = new RenderCache(all[0]?.cacheDirectory);
  for (const settings of all) {
    const snapshot = live ?? readSnapshot(settings.snapshot, cwd);
    environments.push(
      await loadEnvironment({ cwd, settings, snapshot, readStdin, renders, onProgress: options.onProgress }),
    );
  }
  return environments;
}

export async function loadEnvironment(options: LoadOptions): Promise<Environment> {
  const context = new LoadContext(options);
  const roots = await discoverRoots(context);
  const { cwd, settings, snapshot, examined, skipped, renders } = context;
  const files = new Set([...examined].filter((file) => !context.workspace.isRemote(file)));
  return { cwd, settings, snapshot, roots, files, skipped, renders };
}
