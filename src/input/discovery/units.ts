// The kustomizations and charts that no other uses, and how they are rendered when no application names them.
import { join } from "node:path";
import { textAt } from "../../kube/json.ts";
import { UsageError } from "../../model/options.ts";
import type { ChartConfig } from "../../model/settings.ts";
import type { LoadContext } from "../context.ts";
import { ReadError } from "../files.ts";
import { chartsIn, filesOfChart, readChart } from "../helm/chart.ts";
import { DEFAULT_RELEASE_NAME, renderChart } from "../helm/render.ts";
import { joinValues, parseValues, type Values } from "../helm/values.ts";
import { renderKustomization } from "../kustomize/build.ts";
import { localChartsOf } from "../kustomize/charts.ts";
import { isComponent } from "../kustomize/file.ts";
import { type Layer, layerAt, layersIn, usedBy } from "../kustomize/layers.ts";
import { fieldAt } from "../manifests.ts";
import { reachOf } from "../rendering/reach.ts";
import { unseen } from "../rendering/rendered.ts";
import type { Draft } from "./draft.ts";
import { CHART_FILE, mayDeclare } from "./names.ts";
import type { Survey } from "./survey.ts";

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
  const reach = reachOf(context);
  const layers = surveys.flatMap(({ kustomizations, sequence }) =>
    kustomizations.flatMap((path) => {
      const layer = layerAt(reach.settle(path), context);
      // A Flux Kustomization is often kept in a file of the same name.
      return layer && !textAt(layer.kustomization.value, "apiVersion")?.includes("fluxcd") ? { layer, sequence } : [];
    }),
  );
  const charts = surveys.flatMap(({ charts, sequence }) =>
    charts.map((path) => ({ chart: readChart(reach.settle(path), context), sequence })),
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
    files.some((file) => mayDeclare(reach.tryRead(file)?.text ?? ""));

  const ofKustomizations = layers.flatMap(({ layer, sequence }): Unit | [] => {
    const { directory, file = directory } = layer.kustomization;
    if (isComponent(layer.kustomization)) context.skip(file, "a Component that no linted kustomization uses");
    if (used.has(directory) || isComponent(layer.kustomization)) return [];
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
      (it) => it.chart !== undefined && reach.settle(it.chart) === directory,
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

async function kustomizationRoot(layer: Layer, sequence: number, context: LoadContext): Promise<Draft> {
  const { namespace, applier } = context.settings;
  const name = context.display(layer.kustomization.directory);
  const rendered = await renderKustomization(
    layer,
    { namespace, unrestricted: applier === "flux" || applier === "argocd" },
    context,
  );
  return { ...rendered, name, directory: name, applier: "kustomize", sequence };
}

/** One root for each entry of `helm:` that names the chart, or one if none does. */
function chartRoots(directory: string, sequence: number, context: LoadContext): Promise<Draft[]> {
  const { helm } = context.settings;
  const own = helm.filter(({ chart }) => chart !== undefined && reachOf(context).settle(chart) === directory);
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
    const lastValues = install?.values?.at(-1);
    const label = install?.releaseName ?? (lastValues === undefined ? request.namespace : context.display(lastValues));
    return {
      ...rendered,
      name: own.length > 1 ? `${shown} (${label})` : shown,
      directory: shown,
      applier: "helm",
      sequence,
    };
  });
  return Promise.all(roots);
}

function usersValues(path: string, context: LoadContext): Values {
  try {
    return parseValues(context.read(path), context);
  } catch (error) {
    throw error instanceof ReadError
      ? new UsageError(`cannot read values file ${context.display(path)}: ${error.message}`)
      : error;
  }
}
