// Renders a chart that is in the repository, with the user's helm.
import { join } from "node:path";
import { objectAt } from "../../util/json.ts";
import type { Field } from "../../kube/resource.ts";
import { isUnknown } from "../../kube/unknown.ts";
import type { Gap, GapCause } from "../../model/evidence.ts";
import type { InputProblem } from "../../model/problem.ts";
import type { ChartInstall, Contents } from "../../model/root.ts";
import type { LoadContext } from "../context.ts";
import { isTestHook } from "../rendering/hooks.ts";
import { unfetchedDependencies, withoutDependencies } from "./dependencies.ts";
import { CHART_FILE } from "./source.ts";
import { fieldAt, joinContents } from "../manifests/read.ts";
import { joinRendered, missingRenderer, type Rendered, unseen } from "../rendering/rendered.ts";
import { renderersOf } from "../../workspace/renderers.ts";
import { type Chart, chartsIn, filesOfChart, mayReferOutside, readChart, templateOf } from "./chart.ts";
import { helmTemplate } from "./command.ts";
import type { Template } from "./origin.ts";
import { readSection, sectionsOf } from "./output.ts";
import { droppedHooks, explainFailure, guessedVersion, renderFailure } from "./problems.ts";
import { inlineValues, mergeValues, scoped, type ValuesLayer } from "./values.ts";
import { gapProblem, hiding, withGap } from "../rendering/gaps.ts";

/** The name that `helm template` uses when it is given none. */
export const DEFAULT_RELEASE_NAME = "release-name";

export interface ChartRequest extends Omit<ChartInstall, "crds"> {
  readonly directory: string;
  /** They are laid over the chart's own values, and a later one wins. */
  readonly values: readonly ValuesLayer[];
  /** The user's own `--set` expressions. */
  readonly set?: readonly string[];
  readonly skipCrds?: boolean;
  /** Where a failure is reported if helm names no template. */
  readonly at: Field;
}

/** Never rejects: a failure is among the problems. */
export async function renderChart(
  request: ChartRequest,
  context: LoadContext,
): Promise<Rendered & { chart: ChartInstall }> {
  const { releaseName, namespace, wait, createNamespace, at } = request;
  const { workspace } = context;
  const chart = readChart(workspace.canonical(request.directory), context);
  const subject = context.display(chart.directory);
  const uses = chartsIn(chart).map(({ directory }) => directory);
  const install = { releaseName, namespace, wait, createNamespace };
  const layers = [...defaultsOf(chart, context), ...request.values];
  const unfetched = context.settings.allowRemote ? [] : unfetchedDependencies(chart, mergeValues(layers));
  const leftOut = withoutDependencies(unfetched, subject, install, layers);
  const unrendered = (problem: InputProblem): Rendered & { chart: ChartInstall } => {
    // A template may need a helper or a default value of the dependency.
    const isExcused = unfetched.length > 0 && (problem.cause === "failed-render" || problem.cause === "required-value");
    const details = [`the templates of ${subject} do not render without it`];
    const excused = leftOut.problems.map((it) => ({ ...it, details }));
    const templates: Gap = {
      cause: "unfetched-dependency",
      name: `the templates of ${subject}`,
      at,
      namespaces: [namespace],
      reads: uses,
    };
    const rendered = isExcused
      ? { ...leftOut, problems: excused, gaps: [templates] }
      : joinRendered([unseen(namespace, withGap(hiding([], problem), { name: `chart ${subject}` })), leftOut]);
    return { ...rendered, uses, chart: { ...install, crds: new Set() } };
  };

  const files = chartsIn(chart).flatMap((it) => filesOfChart(it, context));
  const obstacle = obstacleTo(chart, files, request, context);
  if (obstacle) return unrendered(obstacle);
  const { helm } = renderersOf(workspace);
  if (!helm) return unrendered(missingRenderer("helm", subject, at));

  const schemas = files.filter((file) => mayReferOutside(file, context));
  for (const schema of schemas)
    context.skip(schema, "values are not validated, because a schema may refer to a URL or another file");
  const command = { ...request, skipSchema: schemas.length > 0 };
  const result = await helmTemplate(helm, chart, command, context);
  if (result.stopped !== undefined) {
    return unrendered(renderFailure(subject, result.stopped, at, `see what holds it up: helm template ${subject}`));
  }
  if (result.stderr.includes("unknown flag: --skip-schema-validation")) {
    return unrendered(
      notRendered(
        "not-run",
        subject,
        "this helm cannot be kept from fetching what a schema refers to",
        at,
        "install Helm 3.16 or later",
      ),
    );
  }
  if (!result.ok) {
    const failure = explainFailure({ stderr: result.stderr, chart, values: layers, at }, context);
    const source = /YAML parse error on (\S+):/.exec(result.stderr)?.[1];
    if (source === undefined) return unrendered(failure);
    // Helm counts the lines of what it made, and shows that only with --debug.
    const { stdout } = await helmTemplate(helm, chart, { ...command, debug: true }, context);
    const { text = "" } = sectionsOf(stdout.toString()).find((section) => section.source === source) ?? {};
    const { problems } = readSection(text, templateFor(source, chart, request.values, context), namespace);
    const fault = problems.find(({ rule }) => rule === "parse-error");
    if (!fault?.key) return unrendered(failure);
    const cause = `this template makes text that is not valid YAML: ${fault.key}`;
    return unrendered(renderFailure(subject, cause, fault.at, fault.help));
  }

  const sections = sectionsOf(result.stdout.toString()).map(({ source = "", text }) => {
    const template = templateFor(source, chart, request.values, context);
    context.examined.add(template.file);
    return { isCrd: /^[^/]+(\/charts\/[^/]+)*\/crds\//.test(source), contents: readSection(text, template, namespace) };
  });
  if (sections.length === 0 && unfetched.length === 0)
    context.skip(join(chart.directory, CHART_FILE), "a chart that renders nothing with these values");
  const contents: Contents = joinContents(sections.map((section) => section.contents));
  const installed = contents.resources.filter((resource) => !isTestHook(resource));
  const guessed = new Map(installed.map((resource) => [resource, guessedVersion(resource, files, context)]));
  return {
    ...leftOut,
    ...contents,
    resources: installed.filter((resource) => !guessed.get(resource)),
    problems: [
      ...leftOut.problems,
      ...contents.problems,
      ...[...guessed.values()].flatMap((problem) => problem ?? []),
      ...droppedHooks(result.stderr, files, at, context),
    ],
    chart: { ...install, crds: new Set(sections.flatMap(({ isCrd, contents }) => (isCrd ? contents.resources : []))) },
    uses,
  };
}

function notRendered(cause: GapCause, subject: string, why: string, at: Field, help: string): InputProblem {
  return gapProblem(cause, subject, { at, message: `${subject} was not checked, because ${why}`, help, key: subject });
}

function obstacleTo(
  chart: Chart,
  files: readonly string[],
  request: ChartRequest,
  context: LoadContext,
): InputProblem | undefined {
  const subject = context.display(chart.directory);
  const outside = files.find((file) => !context.workspace.allows(file));
  if (outside !== undefined) {
    const file = context.display(outside);
    return notRendered(
      "unreadable-file",
      subject,
      `${file} links outside the repository`,
      fieldAt(file),
      "replace the link with a copy",
    );
  }
  // Only what is plainly a name goes on helm's command line.
  const odd = [request.releaseName, request.namespace].find((name) => !/^[a-z0-9][a-z0-9.-]*$/.test(name));
  if (odd === undefined) return undefined;
  if (isUnknown(odd))
    return notRendered(
      "unknown-value",
      subject,
      `its release name or namespace, ${odd}, is not known`,
      request.at,
      "write the name out",
    );
  return renderFailure(
    subject,
    `"${odd}" is not a valid release name or namespace`,
    request.at,
    'use lower-case letters, digits and "-"',
  );
}

function defaultsOf({ directory }: Chart, context: LoadContext): ValuesLayer[] {
  return context.workspace
    .parse(join(directory, "values.yaml"))
    .documents.flatMap(({ document }) => inlineValues(objectAt(document.value), { origin: document, path: [] }).layers);
}

function templateFor(source: string, top: Chart, given: readonly ValuesLayer[], context: LoadContext): Template {
  const { file, chart, scope } = templateOf(top, source);

  return {
    // A template inside an archive is named as helm names it.
    file: context.display(file ?? join(top.directory, source.slice(source.indexOf("/") + 1))),
    read: () => (file === undefined ? undefined : context.workspace.tryRead(file)),
    values: () => [
      ...(chart === top || file === undefined ? [] : defaultsOf(chart, context)),
      ...[...defaultsOf(top, context), ...given].map((layer) => scoped(layer, scope)),
    ],
  };
}
