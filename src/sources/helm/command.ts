// Runs helm in a temporary directory, away from the user's cluster and plugins.
import { dirname, join, relative } from "node:path";
import { isObject, listAt, textAt } from "../../util/json.ts";
import { apiSchema } from "../../kube/schema.ts";
import type { LoadContext } from "../context.ts";
import { type RunResult, withTemporaryDirectory } from "../../workspace/process.ts";
import { type Renderer, runRenderer } from "../../workspace/renderers.ts";
import { copyDirectory, copyFile, writeFile } from "../../workspace/write.ts";
import { type Chart, chartsIn, filesOfChart } from "./chart.ts";
import type { ChartRequest } from "./render.ts";
import { CHART_FILE } from "./source.ts";
import { mergeValues } from "./values.ts";

export function helmTemplate(
  helm: Renderer,
  chart: Chart,
  request: ChartRequest & { readonly skipSchema: boolean; readonly debug?: boolean },
  context: LoadContext,
): Promise<RunResult> {
  return withTemporaryDirectory(async (temporary) => {
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^HELM_(KUBE|NAMESPACE|DEBUG)/.test(name))),
      KUBECONFIG: join(temporary, "no-cluster"),
      HELM_PLUGINS: join(temporary, "no-plugins"),
    };
    const options = { env, subject: context.display(chart.directory) };
    const isComplete = chartsIn(chart).every(({ dependencies }) =>
      dependencies.every(({ state }) => state === "vendored"),
    );
    const directory = isComplete ? chart.directory : join(temporary, "chart");
    for (const [i, copy] of (isComplete ? [] : copyChart(chart, directory, context)).entries()) {
      const fetched = await fetchDependencies(helm, copy, join(temporary, `fetch-${i}`), options, context);
      if (fetched && !fetched.ok) return fetched;
    }
    const values = join(temporary, "values.json");
    writeFile(values, JSON.stringify(mergeValues(request.values)));
    const { settings, snapshot } = context;
    const version = /\d+\.\d+(\.\d+)?/.exec(settings.kubernetesVersion ?? snapshot?.serverVersion ?? "")?.[0];
    const flags = [
      `--namespace=${request.namespace}`,
      `--values=${values}`,
      `--kube-version=${version ?? apiSchema.version}`,
      ...apiVersionsOf(context).map((name) => `--api-versions=${name}`),
      ...(request.set ?? []).map((expression) => `--set=${expression}`),
      ...(request.skipCrds ? [] : ["--include-crds"]),
      ...(request.skipSchema ? ["--skip-schema-validation"] : []),
      ...(request.debug ? ["--debug"] : []),
    ];
    return runRenderer(helm, ["template", ...flags, "--", request.releaseName, directory], options, context.workspace);
  });
}

interface Copy {
  readonly chart: Chart;
  readonly directory: string;
}

/** With its `file://` dependencies in `charts/`, as `helm dependency build` would put them. */
function copyChart(chart: Chart, directory: string, context: LoadContext): Copy[] {
  for (const file of filesOfChart(chart, context).filter((path) => context.workspace.kindOf(path) === "file")) {
    copyFile(file, join(directory, relative(chart.directory, file)));
  }
  if (!context.settings.allowRemote) dropUnfetched(chart, directory, context);
  const below = chart.dependencies.flatMap(({ chart: dependency, state }, i) => {
    if (!dependency) return [];
    const isInPlace = state === "vendored" && dirname(dependency.directory) === join(chart.directory, "charts");
    if (isInPlace)
      return copyChart(dependency, join(directory, relative(chart.directory, dependency.directory)), context);
    const isFirst = chart.dependencies.findIndex((it) => it.name === dependency.name) === i;
    return state === "linked" && isFirst
      ? copyChart(dependency, join(directory, "charts", `linked-${i}`), context)
      : [];
  });
  return [{ chart, directory }, ...below];
}

/** Helm refuses a chart that lists a dependency which is not in `charts/`. */
function dropUnfetched({ directory, dependencies }: Chart, copy: string, { workspace }: LoadContext): void {
  if (!dependencies.some(({ state }) => state === "unfetched")) return;
  for (const file of [CHART_FILE, "requirements.yaml"]) {
    const manifest = workspace.parse(join(directory, file)).documents[0]?.document.value;
    if (!isObject(manifest)) continue;
    const kept = listAt(manifest, "dependencies").filter((_, i) => dependencies[i]?.state !== "unfetched");
    writeFile(join(copy, file), JSON.stringify({ ...manifest, dependencies: kept }));
  }
}

/** Only under `--allow-remote`. It goes through a chart that lists nothing else, so no `file://` address is followed. */
async function fetchDependencies(
  helm: Renderer,
  { chart, directory }: Copy,
  scratch: string,
  options: Parameters<typeof runRenderer>[2],
  context: LoadContext,
): Promise<RunResult | undefined> {
  const declared = ["requirements.yaml", "Chart.yaml"].flatMap((file) =>
    listAt(context.workspace.parse(join(chart.directory, file)).documents[0]?.document.value, "dependencies"),
  );
  const dependencies = declared.filter(
    (entry) =>
      /^(https?:|oci:|@|alias:)/.test(textAt(entry, "repository") ?? "") &&
      chart.dependencies.some(({ name, state }) => state === "unfetched" && name === textAt(entry, "name")),
  );
  if (dependencies.length === 0 || !context.settings.allowRemote) return undefined;
  writeFile(
    join(scratch, "Chart.yaml"),
    JSON.stringify({ apiVersion: "v2", name: "fetch", version: "1.0.0", dependencies }),
  );
  const result = await runRenderer(helm, ["dependency", "update", scratch], options, context.workspace);
  if (result.ok) copyDirectory(join(scratch, "charts"), join(directory, "charts"));
  return result;
}

/** Without a cluster helm knows no kinds, so `.Capabilities.APIVersions.Has "apps/v1/Deployment"` would be false. */
function apiVersionsOf({ snapshot }: LoadContext): string[] {
  const builtIn = Object.entries(apiSchema.kinds).map(([version, kinds]) => [
    version,
    ...Object.keys(kinds).map((kind) => `${version}/${kind}`),
  ]);
  const custom = [...(snapshot?.objects.all("CustomResourceDefinition") ?? [])].flatMap(({ body }) =>
    listAt(body, "spec", "versions").flatMap((entry) => {
      const version = `${textAt(body, "spec", "group") ?? ""}/${textAt(entry, "name") ?? ""}`;
      return [version, `${version}/${textAt(body, "spec", "names", "kind") ?? ""}`];
    }),
  );
  return [...builtIn.map((names) => names.join()), ...new Set(custom.filter((name) => /^[\w./-]+$/.test(name)))];
}
