// Makes a build's inputs and output independent of where the checkout and the temporary directory are, so that both
// sides of `--base`, and later runs, can share it.
import { dirname, isAbsolute, relative, resolve } from "node:path";
import { unique } from "../../util/collections.ts";
import { isWithin, withForwardSlashes } from "../../workspace/files.ts";
import type { PlannedDirectory, RunResult } from "../../workspace/process.ts";
import { cachedRun, digestOfFile } from "../../workspace/render-cache.ts";
import { type Renderer, runRenderer } from "../../workspace/renderers.ts";
import { makeDirectory, writeFile } from "../../workspace/write.ts";
import { LoadContext } from "../context.ts";
import { type Layer, layersIn, usedBy } from "./layers.ts";
import type { Staged } from "./stage.ts";

/** The first line of the origin annotation that kustomize adds, up to the path. */
const ORIGIN_PATH = /(config\.kubernetes\.io\/origin: \|\n +(?:path|configuredIn): )(.*)/g;
const FROM_CWD = "<cwd>/";

export interface BuildCall {
  readonly renderer: Renderer;
  readonly top: Layer;
  readonly staged: Staged;
  readonly temporary: PlannedDirectory;
  readonly flags: readonly string[];
  /** What else decided the content of the staged copies. */
  readonly variant: unknown;
}

export async function cachedBuild(
  { renderer, top, staged, temporary, flags, variant }: BuildCall,
  context: LoadContext,
): Promise<RunResult> {
  const { workspace } = context;
  const cwd = workspace.realPath(context.cwd);
  const portable = (path: string): string =>
    workspace.mountOf(path) === undefined ? FROM_CWD + relative(cwd, path) : path;
  const nameOf = (path: string): string[] => [workspace.display(path), portable(workspace.realPath(path))];
  const inputs = [
    flags,
    variant,
    layersIn(top).map(({ kustomization: { directory, value }, links }) => [
      nameOf(directory),
      value,
      links.map((link) => [link.kind, "target" in link && nameOf(link.target)]),
    ]),
    unique(usedBy(top)).map((path) => digestOfFile(path, workspace)),
    [...staged.objects.values()].map(({ body }) => body),
  ];

  const withPaths = (result: RunResult, convert: (written: string) => string): RunResult => {
    const text = result.stdout
      .toString()
      .replace(
        ORIGIN_PATH,
        (_, start: string, written: string) => start + convert(written.replace(/^(['"])(.*)\1$/, "$2")),
      );
    return { ...result, stdout: Buffer.from(text) };
  };
  const subject = context.display(top.kustomization.directory);
  const result = await cachedRun(context.renders, { renderer, inputs }, async () => {
    temporary.make();
    for (const [path, text] of staged.files) {
      makeDirectory(dirname(path));
      writeFile(path, text);
    }
    return withPaths(await runRenderer(renderer, [staged.directory, ...flags], { subject }, workspace), (written) => {
      const path = resolve(staged.directory, written);
      return isWithin(temporary.path, path) || written.includes(":/") ? written : portable(path);
    });
  });
  return withPaths(result, (written) => {
    const path = written.startsWith(FROM_CWD) ? resolve(cwd, written.slice(FROM_CWD.length)) : written;
    return isAbsolute(path) ? withForwardSlashes(relative(staged.directory, path)) : path;
  });
}
