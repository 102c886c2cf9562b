// What a Flux Kustomization applies.
import { relative } from "node:path";
import { nameOf } from "../../kube/identity.ts";
import { listAt, objectAt, textAt, textsAt, valueAt } from "../../util/json.ts";
import { fieldOf, type Resource } from "../../kube/resource.ts";
import { preferredKind } from "../../kube/schema.ts";
import { count, listOf } from "../../util/wording.ts";
import type { InputProblem } from "../../model/problem.ts";
import type { LoadContext } from "../context.ts";
import { readPlainFile } from "../plain/roots.ts";
import type { Scope } from "../applications/scope.ts";
import type { SourceReference } from "../applications/locate.ts";
import { withForwardSlashes } from "../../workspace/files.ts";
import { amend, type Amendment, amendmentsAt, generatedKustomization } from "../kustomize/amend.ts";
import { type Build, buildKustomization } from "../kustomize/build.ts";
import { readKustomization } from "../kustomize/file.ts";
import { layerOf } from "../kustomize/layers.ts";
import { joinContents } from "../manifests/read.ts";
import type { Rendered } from "../rendering/rendered.ts";
import { renderersOf } from "../../workspace/renderers.ts";
import { entriesBelow } from "./generate.ts";
import { fluxSource, sourceObject } from "./source-ref.ts";
import { substitute, variablesOf } from "./substitute.ts";

export function sourceOfKustomization(declarer: Resource, scope: Scope): SourceReference {
  const spec = objectAt(declarer.body, "spec");
  return fluxSource(declarer, spec.sourceRef, textAt(spec, "path") ?? "./", fieldOf(declarer, "spec", "path"), scope);
}

export async function buildFluxKustomization(
  declarer: Resource,
  { path: directory, top }: { readonly path: string; readonly top: string },
  scope: Scope,
  context: LoadContext,
): Promise<Build> {
  const spec = objectAt(declarer.body, "spec");
  const own = readKustomization(directory, context);
  const sourceIgnore = textAt(sourceObject(declarer, spec.sourceRef, scope)?.body, "spec", "ignore") ?? "";
  const entries = own ? [] : entriesBelow(directory, top, sourceIgnore, context);
  const listed = entries.map((entry) => `./${withForwardSlashes(relative(directory, entry))}`);
  const unamended = own ?? generatedKustomization(directory, listed, fieldOf(declarer, "spec", "path"));
  const kustomization = amend(unamended, amendmentsOf(declarer, directory, context));

  // Files that nothing changes need no kustomize, though with it they are checked as Flux would build them.
  const isPlain =
    !own &&
    kustomization === unamended &&
    !spec.postBuild &&
    entries.every((it) => context.workspace.kindOf(it) === "file");
  if (!own && (entries.length === 0 || (isPlain && !renderersOf(context.workspace).kustomize))) {
    const contents = joinContents(entries.map((entry) => readPlainFile(entry, false, context)));
    return { text: "", read: () => ({ ...contents, uses: [directory, ...entries] }) };
  }
  const options = { namespace: context.settings.namespace, unrestricted: true };
  return buildKustomization(layerOf(kustomization, context, [directory]), options, context);
}

function amendmentsOf(declarer: Resource, directory: string, context: LoadContext): Amendment[] {
  const spec = objectAt(declarer.body, "spec");
  const at = (key: string): Amendment["at"] => fieldOf(declarer, "spec", key);
  const exists = (path: string): boolean =>
    context.workspace.kindOf(context.workspace.resolve(directory, path)) !== "missing";
  const components = textsAt(spec, "components").filter(
    (path) => spec.ignoreMissingComponents !== true || exists(path),
  );
  const pairs = valueAt(spec, "commonMetadata", "labels");
  return [
    ...amendmentsAt(spec, fieldOf(declarer, "spec"), ["namePrefix", "nameSuffix", "patches"]),
    { key: "namespace", value: spec.targetNamespace, at: at("targetNamespace") },
    { key: "components", value: components, at: at("components") },
    { key: "labels", value: pairs === undefined ? [] : [{ pairs }], at: at("commonMetadata") },
  ];
}

/** The names of the ConfigMaps and Secrets that its variables come from. */
export function variableSourcesOf({ body }: Resource): string[] {
  return listAt(body, "spec", "postBuild", "substituteFrom").flatMap((ref) => textAt(ref, "name") ?? []);
}

export function readFluxBuild(declarer: Resource, build: Build, scope: Scope): Rendered {
  const variables = variablesOf(declarer, scope);
  const { text, missing } = variables ? substitute(build.text, variables) : { text: build.text, missing: [] };
  const rendered = build.read(text);
  const problems = [...undefinedVariables(declarer, missing), ...missingNamespaces(declarer, rendered.resources)];
  return { ...rendered, problems: [...rendered.problems, ...problems] };
}

function undefinedVariables(declarer: Resource, names: readonly string[]): InputProblem[] {
  const [first] = names;
  if (first === undefined) return [];
  return [
    {
      rule: "parse-error",
      cause: "undefined-variable",
      // Whether the build fails depends on the version of the controller.
      caveats: [{ kind: "uncertain" }],
      at: fieldOf(declarer, "spec", "postBuild"),
      message: `${nameOf(declarer)} does not define ${listOf(names.map((name) => `\${${name}}`))}, which its manifests use`,
      details: ["from kustomize-controller 1.9 the build fails; an earlier one puts in an empty string"],
      help: `define it under postBuild.substitute, give it a default with \${${first}:=value}, or write $\${${first}} if it is not meant for Flux`,
      key: names.join(),
    },
  ];
}

/** Unlike kubectl, Flux has no default namespace. */
function missingNamespaces(declarer: Resource, resources: readonly Resource[]): InputProblem[] {
  const [first, ...others] = resources.filter(
    ({ type, body }) => preferredKind(type)?.namespaced && !body.metadata?.namespace,
  );
  if (!first) return [];
  return [
    {
      rule: "invalid-manifest",
      at: fieldOf(first, "metadata"),
      message: `${first.kind} ${first.name} has no namespace, so ${nameOf(declarer)} applies nothing`,
      details: others.length > 0 ? [`the same goes for ${count(others.length, "more object")}`] : [],
      kubernetes: `${first.kind}/${first.name} namespace not specified`,
      help: "set metadata.namespace, or spec.targetNamespace in the Kustomization",
      related: [{ at: fieldOf(declarer, "spec"), message: "this sets no targetNamespace" }],
      key: "namespace",
    },
  ];
}
