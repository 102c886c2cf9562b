// The Applications that an ApplicationSet generates from lists, and from directories and files of this repository.
import { basename, posix, relative } from "node:path";
import picomatch from "picomatch";
import { nameOf } from "../../kube/identity.ts";
import { isObject, listAt, objectAt, textAt, textMapAt, textsAt, valueAt } from "../../util/json.ts";
import { originWithin } from "../../kube/origin.ts";
import { createResource, fieldOf, type Resource } from "../../kube/resource.ts";
import { selects } from "../../kube/selector.ts";
import { isUnknown } from "../../kube/unknown.ts";
import type { InputProblem } from "../../model/problem.ts";
import type { LoadContext } from "../context.ts";
import { locateSource } from "../applications/locate.ts";
import { withForwardSlashes } from "../../workspace/files.ts";
import { mergeValues } from "../helm/values.ts";
import { directoriesIn, filesIn } from "../../workspace/walk.ts";
import { fill, normalized, type Parameters } from "./template.ts";
import { gapProblem } from "../rendering/gaps.ts";

const MOST_APPLICATIONS = 2000;

export interface Generated {
  readonly applications: readonly Resource[];
  readonly problems: readonly InputProblem[];
}

export function generateApplications(
  set: Resource,
  parentRepository: string | undefined,
  context: LoadContext,
): Generated {
  /** Text is the reason why the generator cannot be run here. */
  function generate(generator: unknown): Parameters[] | string {
    const [kind = "unnamed", spec] = Object.entries(objectAt(generator)).find(([key]) => key !== "selector") ?? [];
    const values = objectAt(spec, "values");
    const withValues = (found: Parameters): Parameters => ({ ...found, values: fill(values, found) });
    if (kind === "list" && valueAt(spec, "elementsYaml") === undefined)
      return listAt(spec, "elements").filter(isObject);
    // Which clusters there are is not in the repository, so one with unknown parameters stands for them all.
    if (kind === "clusters") return [withValues({})];
    if (kind === "git") {
      const found = fromGit(set, spec, parentRepository, context);
      return typeof found === "string" ? found : found.map(withValues);
    }
    if (kind !== "matrix") return `its ${kind} generator is not run here`;
    const [first, second] = listAt(spec, "generators");
    const rows = generate(first);
    if (typeof rows === "string") return rows;
    const combined: Parameters[] = [];
    for (const row of rows) {
      const columns = generate(fillKnown(second, row));
      if (typeof columns === "string") return columns;
      combined.push(...columns.map((column) => merge(column, row)));
      if (combined.length > MOST_APPLICATIONS) return `it generates more than ${MOST_APPLICATIONS} Applications`;
    }
    return combined;
  }

  const applications: Resource[] = [];
  const problems: InputProblem[] = [];
  const origin = originWithin(set.origin, "spec", "template");
  const changesSource = /source|destination/.test(textAt(set.body, "spec", "templatePatch") ?? "");
  for (const [i, generator] of listAt(set.body, "spec", "generators").entries()) {
    let found = changesSource ? "its templatePatch is not applied here" : generate(generator);
    const path = textAt(set.body, "spec", "template", "spec", "source", "path");
    // With a fixed path, one Application whose parameters are unknown stands for them all.
    if (typeof found === "string" && !changesSource && path !== undefined && !isUnknown(path)) found = [{}];
    if (typeof found === "string") {
      const message = `the Applications of ${nameOf(set)} were not followed, because ${found}`;
      const help = "lint them as Argo CD generates them:\nargocd appset generate FILE -o yaml | k8s-placement-lint -";
      const at = fieldOf(set, "spec", "generators", i);
      problems.push(gapProblem("not-run", nameOf(set), { at, message, help, key: found }));
      continue;
    }
    const override = Object.values(objectAt(generator)).map((spec) => objectAt(spec, "template"));
    const template = merge(objectAt(set.body, "spec", "template"), ...override);
    for (const parameters of found.filter((it) => isSelected(generator, it))) {
      const value = { ...objectAt(fill(template, parameters)), apiVersion: set.apiVersion, kind: "Application" };
      applications.push(createResource(value, { origin, source: "manifest", namespace: set.namespace ?? "" }));
    }
  }
  return { applications, problems };
}

function merge(...parts: Parameters[]): Parameters {
  return mergeValues(parts.map((values) => ({ values })));
}

/** A matrix's second generator may use the parameters of the first, and in `values` its own. */
function fillKnown(generator: unknown, row: Parameters): unknown {
  const entries = Object.entries(objectAt(generator)).map(([kind, spec]) => {
    return [kind, { ...objectAt(fill(spec, row)), values: valueAt(spec, "values") }] as const;
  });
  return Object.fromEntries(entries);
}

function isSelected(generator: unknown, parameters: Parameters): boolean {
  const selector = valueAt(generator, "selector");
  if (!isObject(selector)) return true;
  const keys = [
    ...Object.keys(objectAt(selector, "matchLabels")),
    ...listAt(selector, "matchExpressions").map((it) => textAt(it, "key") ?? ""),
  ];
  const labels = keys.flatMap((key) => {
    const value = textAt(parameters, key) ?? textAt(parameters, ...key.split("."));
    return value === undefined ? [] : [[key, value] as const];
  });
  const matchExpressions = listAt(selector, "matchExpressions").map((it) => ({
    key: textAt(it, "key"),
    operator: textAt(it, "operator"),
    values: textsAt(it, "values"),
  }));
  return (
    selects({ matchLabels: textMapAt(selector, "matchLabels"), matchExpressions }, Object.fromEntries(labels)) !== "no"
  );
}

function fromGit(
  declarer: Resource,
  spec: unknown,
  parentRepository: string | undefined,
  context: LoadContext,
): Parameters[] | string {
  const source = { declarer, parentRepository, repository: textAt(spec, "repoURL") ?? "", at: fieldOf(declarer) };

  const wantsFiles = listAt(spec, "files").length > 0;
  const entries = listAt(spec, wantsFiles ? "files" : "directories");
  const globs = (excluded: boolean): string[] =>
    entries
      .flatMap((it) =>
        (valueAt(it, "exclude") === true) === excluded ? (textAt(it, "path")?.replace(/^\.?\/|\/$/g, "") ?? []) : [],
      )
      .filter(Boolean);
  const isExcluded = picomatch(globs(true));
  const found = new Map<string, string>();
  for (const glob of globs(false)) {
    if (isUnknown(glob)) return `the path ${glob} is not known`;
    const { base, isGlob } = picomatch.scan(glob);
    const start = locateSource({ ...source, path: isGlob || !wantsFiles ? base : posix.dirname(base) }, context);
    if (start.problem) {
      if (start.problem.rule === "unchecked") return `its git generator reads ${glob} in another repository`;
      continue;
    }
    const tree = context.workspace.walk(start.path);
    // For files, Argo CD's * also matches /.
    const matches = picomatch(glob, { bash: wantsFiles });
    for (const path of wantsFiles ? filesIn(tree) : directoriesIn(tree).map((it) => it.path)) {
      const name = withForwardSlashes(relative(start.top, path));
      if (name !== "" && matches(name) && !isExcluded(name)) found.set(name, path);
    }
  }
  const prefix = textAt(spec, "pathParamPrefix");
  const placed = (path: Parameters): Parameters => (prefix ? { [prefix]: { path } } : { path });
  return [...found].flatMap(([name, path]): Parameters[] => {
    if (!wantsFiles) return [placed(describe(name))];
    const contents = context.workspace.parse(path).documents.flatMap(({ document }) => document.value);
    return contents
      .filter(isObject)
      .map((it) => ({ ...it, ...placed({ ...describe(posix.dirname(name)), filename: basename(name) }) }));
  });
}

function describe(path: string): Parameters {
  const name = posix.basename(path);
  return { path, basename: name, basenameNormalized: normalized(name), segments: path.split("/") };
}
