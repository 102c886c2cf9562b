// The kustomizations and charts that no other uses, and how they are rendered when no application names them.
import { join } from "node:path";
import { textAt } from "../../util/json.ts";
import { UsageError } from "../../model/options.ts";
import type { InputProblem } from "../../model/problem.ts";
import type { ChartConfig } from "../../model/settings.ts";
import type { LoadContext } from "../context.ts";
import { ReadError } from "../../workspace/files.ts";
import { chartsIn, filesOfChart, readChart } from "../helm/chart.ts";
import { DEFAULT_RELEASE_NAME, renderChart } from "../helm/render.ts";
import { joinValues, parseValues, type Values } from "../helm/values.ts";
import { renderKustomization } from "../kustomize/build.ts";
import { localChartsOf } from "../kustomize/charts.ts";
import { fieldIn, isComponent } from "../kustomize/file.ts";
import { type Layer, layerAt, layersIn, usedBy } from "../kustomize/layers.ts";
import { fieldAt } from "../manifests/read.ts";
import { unseen } from "../rendering/rendered.ts";
import type { Draft } from "../root-builder.ts";
import { CHART_FILE, mayDeclare } from "./names.ts";
import type { Survey } from "./inventory.ts";

export interface Unit {
  readonly directory: string;
  /** Its kustomization or Chart.yaml. */
  readonly file: string;
  /** Whether it may hold applications, which may in turn name other units. */
  mayDeclare(): boolean;
  render(): Promise<Draft[]>;
}

export interface Units {
  readonly units: readonly Unit[];
  /** Every directory that has a kustomization. */
  readonly kustomizations: ReadonlySet<string>;
  /** What some kustomization names. */
  readonly listed: ReadonlySet<string>;
}

export function unitsIn(surveys: readonly Survey[], context: LoadContext): Units {
  const { workspace } = context;
  const layers = surveys.flatMap(({ kustomizations, sequence }) =>
    kustomizations.flatMap((path) => {
      const layer = layerAt(workspace.canonical(path), context);
      // A Flux Kustomization is often kept in a file of the same name.
      return layer && !textAt(layer.kustomization.value, "apiVersion")?.includes("fluxcd") ? { layer, sequence } : [];
    }),
  );
  const charts = surveys.flatMap(({ charts, sequence }) =>
    charts.map((path) => ({ chart: readChart(workspace.canonical(path), context), sequence })),
  );
  const used = new Set([
    ...layers.flatMap(({ layer }) => basesOf(layer)),
    ...layers.flatMap(({ layer }) => layersIn(layer).flatMap((it) => localChartsOf(it, context))),
    ...charts.flatMap(({ chart }) =>
      chartsIn(chart)
        .slice(1)
        .map(({ directory }) => directory),
    ),
  ]);
  const declares = (files: readonly string[]): boolean =>
    files.some((file) => mayDeclare(workspace.tryRead(file)?.text ?? ""));

  const ofKustomizations = layers.flatMap(({ layer, sequence }): Unit | [] => {
    const { directory, file = directory } = layer.kustomization;
    const isIdle = isComponent(layer.kustomization) && !isNamed(directory, context);
    if (isIdle) context.skip(file, "a Component that no kustomization which was built uses");
    if (used.has(directory) || isIdle) return [];
    return {
      directory,
      file,
      mayDeclare: () => declares(usedBy(layer)),
      render: async () => [await kustomizationRoot(layer, sequence, context)],
    };
  });
  const ofCharts = charts.flatMap(({ chart, sequence }): Unit | [] => {
    const { directory } = chart;
    const file = join(directory, CHART_FILE);
    const isConfigured = context.settings.helm.some(
      (it) => it.chart !== undefined && workspace.canonical(it.chart) === directory,
    );
    if (chart.isLibrary) context.skip(file, "a library chart, which installs nothing");
    if ((used.has(directory) && !isConfigured) || chart.isLibrary) return [];
    const templates = (): string[] =>
      filesOfChart(chart, context).filter((path) => path.startsWith(join(directory, "templates")));
    return {
      directory,
      file,
      mayDeclare: () => declares(templates()),
      render: () => chartRoots(directory, sequence, context),
    };
  });
  return {
    units: [...ofKustomizations, ...ofCharts],
    kustomizations: new Set(layers.map(({ layer }) => layer.kustomization.directory)),
    listed: new Set(layers.flatMap(({ layer }) => usedBy(layer))),
  };
}

/** The directories that it builds on. The link that closes a cycle does not count, so that the cycle is reported. */
function basesOf({ links }: Layer): readonly string[] {
  return links.flatMap((link) => (link.kind === "layer" ? [link.target] : "uses" in link ? (link.uses ?? []) : []));
}

function isNamed(directory: string, context: LoadContext): boolean {
  return context.settings.paths.some((path) => context.workspace.canonical(path) === directory);
}

async function kustomizationRoot(layer: Layer, sequence: number, context: LoadContext): Promise<Draft> {
  const { namespace, applier } = context.settings;
  const name = context.display(layer.kustomization.directory);
  const rendered = await renderKustomization(
    layer,
    { namespace, unrestricted: applier === "flux" || applier === "argocd" },
    context,
  );
  if (!isComponent(layer.kustomization) || rendered.resources.length > 0) {
    return { ...rendered, name, directory: name, applier: "kustomize", sequence };
  }
  const message = `${name} was not checked, because it is a Component that builds nothing alone`;
  const help = "lint a kustomization that lists it under components";
  const problems: InputProblem[] = [{ rule: "unchecked", at: fieldIn(layer.kustomization, "kind"), message, help }];
  return { ...rendered, problems, name, directory: name, applier: "kustomize", sequence };
}

/** One root for each entry of `helm:` that names the chart, or one if none does. */
function chartRoots(directory: string, sequence: number, context: LoadContext): Promise<Draft[]> {
  const { helm } = context.settings;
  const own = helm.filter(({ chart }) => chart !== undefined && context.workspace.canonical(chart) === directory);
  const shown = context.display(directory);
  const roots = (own.length > 0 ? own : [undefined]).map(async (install): Promise<Draft> => {
    const entries = helm.filter((entry) => entry === install || entry.chart === undefined);
    const last = <Key extends keyof ChartConfig>(key: Key): ChartConfig[Key] =>
      entries.findLast((it) => it[key] !== undefined)?.[key];
    const values = joinValues(entries.flatMap((entry) => entry.values ?? []).map((path) => usersValues(path, context)));
    const request = {
      directory,
      values: values.layers,
      set: entries.flatMap((entry) => entry.set ?? []),
      releaseName: last("releaseName") ?? DEFAULT_RELEASE_NAME,
      namespace: last("namespace") ?? context.settings.namespace,
      wait: last("wait") ?? false,
      createNamespace: last("createNamespace") ?? false,
      at: fieldAt(context.display(join(directory, CHART_FILE))),
    };
    const rendered = values.complete
      ? await renderChart(request, context)
      : unseen(request.namespace, ...values.problems);
    const isAskedFor = entries.length > 0 || isNamed(directory, context);
    const problems = rendered.problems.map((it) => (isAskedFor ? it : asWantOfValues(it, directory, context)));
    const lastValues = install?.values?.at(-1);
    const label = install?.releaseName ?? (lastValues === undefined ? request.namespace : context.display(lastValues));
    return {
      ...rendered,
      problems,
      name: own.length > 1 ? `${shown} (${label})` : shown,
      directory: shown,
      applier: "helm",
      sequence,
    };
  });
  return Promise.all(roots);
}

/** A chart that was only come across, and that asks for a value, may be installed with a values file beside it. */
function asWantOfValues(problem: InputProblem, directory: string, context: LoadContext): InputProblem {
  if (!problem.message.includes(": execution error at (")) return problem;
  const file = context.workspace
    .list(directory)
    .find((name) => /values.*\.ya?ml$/.test(name) && name !== "values.yaml");
  if (file === undefined) return problem;
  const entry = `{ chart: ${context.display(directory)}, values: [${context.display(join(directory, file))}] }`;
  const help = `name the values that it is installed with in .k8s-placement-lint.yaml:\nhelm:\n  - ${entry}`;
  return { ...problem, severity: "warning", help };
}

function usersValues(path: string, context: LoadContext): Values {
  try {
    return parseValues(context.workspace.readNamed(path), context);
  } catch (error) {
    throw error instanceof ReadError
      ? new UsageError(`cannot read values file ${context.display(path)}: ${error.message}`)
      : error;
  }
}
