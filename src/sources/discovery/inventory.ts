// What one apply holds, told by the names of its files.
import { basename, dirname } from "node:path";
import type { InputProblem } from "../../model/problem.ts";
import type { LoadContext } from "../context.ts";
import { ancestorsOf } from "../../workspace/files.ts";
import { unreadable } from "../manifests/read.ts";
import type { Apply } from "../arguments.ts";
import { directoriesIn, filesIn } from "../../workspace/walk.ts";
import { CHART_FILE, KUSTOMIZATION_FILES } from "./names.ts";

export interface Survey {
  readonly apply: Apply;
  readonly sequence: number;
  /** Without those that an earlier apply had. */
  readonly files: readonly string[];
  /** Directories. Nothing inside a chart is among them, or among the files. */
  readonly kustomizations: readonly string[];
  readonly charts: readonly string[];
  readonly problems: readonly InputProblem[];
}

/** Adds what it finds to `seen`. */
export function survey(apply: Apply, sequence: number, seen: Set<string | undefined>, context: LoadContext): Survey {
  const tree = apply.kind === "directory" ? context.workspace.walk(apply.path) : undefined;
  const all = tree ? filesIn(tree) : apply.kind === "files" ? apply.paths : [];
  const found = all.filter((path) => seen.size < seen.add(path).size);
  const holding = (names: readonly string[], paths: readonly string[]): string[] => [
    ...new Set(paths.filter((path) => names.includes(basename(path))).map((path) => dirname(path))),
  ];
  const charts = new Set(holding([CHART_FILE], found));
  const isInChart = (path: string): boolean => [...ancestorsOf(dirname(path))].some((it) => charts.has(it));
  const files = charts.size > 0 ? found.filter((path) => !isInChart(path) || /\.(tf|tofu)$/.test(path)) : found;
  return {
    apply,
    sequence,
    files,
    kustomizations: holding(KUSTOMIZATION_FILES, files),
    charts: [...charts].filter((directory) => !isInChart(directory)),
    problems: (tree ? directoriesIn(tree) : [])
      .flatMap((directory) => directory.unreadable)
      .map(({ path, cause }) => unreadable(context.display(path), cause)),
  };
}
