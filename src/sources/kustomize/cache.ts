// Makes a build's inputs and output independent of where the checkout and the temporary directory are, so that both
// sides of `--base`, and later runs, can share it.
import { isAbsolute, relative, resolve } from "node:path";
import { unique } from "../../util/collections.ts";
import { memoize, memoizeText } from "../../util/memoize.ts";
import { isWithin, realPath, withForwardSlashes } from "../../workspace/files.ts";
import type { RunResult } from "../../workspace/process.ts";
import { cachedRun, digestOfFile } from "../../workspace/render-cache.ts";
import { type Renderer, runRenderer } from "../../workspace/renderers.ts";
import { Workspace } from "../../workspace/workspace.ts";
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
  readonly temporary: string;
  readonly flags: readonly string[];
  /** What else decided the content of the staged copies. */
  readonly variant: unknown;
}

export async function cachedBuild(
  { renderer, top, staged, temporary, flags, variant }: BuildCall,
  context: LoadContext,
): Promise<RunResult> {
  const { workspace } = context;
  const cwd = realPath(context.cwd);
  const portable = (path: string): string =>
    workspace.mountOf(path) === undefined ? FROM_CWD + relative(cwd, path) : path;
  const nameOf = (path: string): string[] => [workspace.display(path), portable(realPathOf(workspace)(path))];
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
  const result = await cachedRun(context.renders, { renderer, inputs }, async () =>
    withPaths(await runRenderer(renderer, [staged.directory, ...flags], { subject }, workspace), (written) => {
      const path = resolve(staged.directory, written);
      return isWithin(temporary, path) || written.includes(":/") ? written : portable(path);
    }),
  );
  return withPaths(result, (written) => {
    const path = written.startsWith(FROM_CWD) ? resolve(cwd, written.slice(FROM_CWD.length)) : written;
    return isAbsolute(path) ? withForwardSlashes(relative(staged.directory, path)) : path;
  });
}

const realPathOf = memoize<Workspace, (path: string) => string>(() => memoizeText(realPath));
