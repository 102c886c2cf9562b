// A `helm_release` of a chart that is in the repository, rendered.
import { join, resolve } from "node:path";
import { identityOf } from "../../kube/identity.ts";
import { isObject, valueAt } from "../../util/json.ts";
import { fieldOf, type Resource } from "../../kube/resource.ts";
import { isUnknown } from "../../kube/unknown.ts";
import type { LoadContext } from "../context.ts";
import { knownText, valueIn } from "./eval/value.ts";
import type { BlockInstance, Yield } from "./objects/block.ts";
import { hiding } from "../rendering/gaps.ts";

// Helm takes only a valid name, so these stand in for a placeholder while it renders.
const UNKNOWN_RELEASE = "tfunknownrelease";
const UNKNOWN_NAMESPACE = "tfunknownnamespace";

/** Leaves the release as it is, with only its values seen, if the chart is remote or too much is unknown. */
export function chartRenderer(workingDirectory: string, context: LoadContext, consumed: Set<string>) {
  return async (unrendered: Yield, { args, address, onlyIf }: BlockInstance): Promise<Yield> => {
    const [release] = unrendered.releases ?? [];
    const [chart, repository] = ["chart", "repository"].map((name) => valueIn(args, name));
    const [path, parent] = [knownText(chart), repository ? knownText(repository) : ""];
    if (!release || path === undefined || parent === undefined || /^\w+:\/\//.test(parent)) return unrendered;
    const directory = resolve(workingDirectory, parent, path);
    if (!context.workspace.contains(directory) || context.workspace.kindOf(join(directory, "Chart.yaml")) === "missing")
      return unrendered;
    consumed.add(directory);
    const { releaseName, namespace, createNamespace, values, valuesComplete, resource } = release;
    if (!valuesComplete) return unrendered;

    const { renderChart } = await import("../helm/render.ts");
    const at = fieldOf(resource, "spec", "chart");
    const names = {
      releaseName: isUnknown(releaseName) ? UNKNOWN_RELEASE : releaseName,
      namespace: isUnknown(namespace) ? UNKNOWN_NAMESPACE : namespace,
    };
    const restore = (text: string): string =>
      text.replaceAll(UNKNOWN_RELEASE, () => releaseName).replaceAll(UNKNOWN_NAMESPACE, () => namespace);
    const request = { ...names, directory, createNamespace, values: [release], wait: !!unrendered.waitsBy, at };
    const rendered = await renderChart(request, context);
    const { uses = [] } = rendered;
    const problems = rendered.problems.map((it) => (it.gap ? hiding(it.gap.namespaces?.map(restore), it) : it));
    const resources = rendered.resources.map((one) => withTexts(one, restore));
    for (const used of uses) consumed.add(used);
    const unknowns = unknownKeys(values);
    // A placeholder in place of a value may be what broke the template.
    if (unknowns.length > 0 && problems.some(({ rule }) => rule === "parse-error")) return unrendered;
    if (resources.length === 0 && problems.length > 0) return { ...unrendered, problems };
    // A template takes any placeholder for true.
    const unknownSwitch = unknowns.find((key) => /enable|create|install/i.test(key));
    const condition = onlyIf ?? (unknownSwitch && `the value ${unknownSwitch} of ${address}`);
    return {
      ...unrendered,
      releases: [],
      resources: condition ? resources.map((one) => ({ ...one, onlyIf: condition })) : resources,
      problems,
      expected: createNamespace ? [{ identity: identityOf("Namespace", undefined, namespace), at, addsKeys: [] }] : [],
    };
  };
}

/** The last key of each value that holds a placeholder. */
function unknownKeys(value: unknown, key = ""): string[] {
  if (typeof value === "string") return isUnknown(value) ? [key] : [];
  if (Array.isArray(value)) return value.flatMap((item) => unknownKeys(item, key));
  return isObject(value) ? Object.keys(value).flatMap((child) => unknownKeys(valueAt(value, child), child)) : [];
}

function withTexts(resource: Resource, change: (text: string) => string): Resource {
  const body = JSON.parse(JSON.stringify(resource.body), (_, value: unknown) =>
    typeof value === "string" ? change(value) : value,
  ) as Resource["body"];
  return {
    ...resource,
    body,
    name: change(resource.name),
    namespace: resource.namespace && change(resource.namespace),
  };
}
