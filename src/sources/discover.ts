// Paths to roots: finds what is applied, and by what.
import { isDeclarer } from "../model/applications.ts";
import { UsageError } from "../model/options.ts";
import type { Root } from "../model/root.ts";
import type { LoadContext } from "./context.ts";
import type { Draft } from "./root-builder.ts";
import { appliedBy, isForArgoCd } from "./rendering/hooks.ts";
import { plainRoots } from "./plain/roots.ts";
import { type Survey, survey } from "./discovery/inventory.ts";
import { terraformIn } from "./discovery/terraform.ts";
import { readManifests } from "./manifests/read.ts";
import { appliesOf } from "./arguments.ts";
import { MISSING_RENDERER } from "./rendering/rendered.ts";
import { SourceText } from "../yaml/source-text.ts";

export async function discoverRoots(context: LoadContext): Promise<Root[]> {
  const { snapshot, configFile } = context.settings;
  const applies = await appliesOf(context);
  const seen = new Set([...snapshot, configFile]);
  const found = applies.map((apply, sequence) => survey(apply, sequence, seen, context));

  const terraform = [];
  for (const { files, sequence } of found) terraform.push(await terraformIn(files, sequence, context));
  const consumed = new Set(terraform.flatMap((output) => [...output.consumed]));
  const isLeft = (path: string): boolean => !consumed.has(path);
  const surveys = found.map((it) => ({ ...it, files: it.files.filter(isLeft), charts: it.charts.filter(isLeft) }));

  const drafts = await manifestRoots(surveys, context);
  for (const draft of drafts) settleApplier(draft, context);
  const roots = [...terraform.flatMap((output) => output.roots), ...drafts].sort((a, b) => a.sequence - b.sequence);
  const filled = roots.filter((root) => !isEmpty(root));
  requireSomethingExamined(filled, applies.map(({ name }) => name).join(", "), context);
  return filled.length > 0 ? filled : roots.slice(0, 1);
}

/** The renderers and what follows applications are loaded only if there is something for them. */
async function manifestRoots(surveys: readonly Survey[], context: LoadContext): Promise<Draft[]> {
  const stdin = surveys.find(({ apply }) => apply.kind === "stdin");
  const piped = stdin ? [await pipedRoot(stdin, context)] : [];
  const onDisk = surveys.filter(({ apply }) => apply.kind !== "stdin");
  if (onDisk.every(({ kustomizations, charts }) => kustomizations.length + charts.length === 0)) {
    const roots = [...piped, ...onDisk.flatMap((it) => plainRoots(it, it.files, context))];
    if (!roots.some((root) => root.resources.some(isDeclarer))) return roots;
  }
  const { repositoryRoots } = await import("./discovery/worklist.ts");
  return repositoryRoots(onDisk, piped, context);
}

async function pipedRoot({ apply: { name }, sequence }: Survey, context: LoadContext): Promise<Draft> {
  const source = new SourceText(name, await context.readStdin());
  context.examined.add(name);
  const contents = /^---\r?\n# Source: /m.test(source.text)
    ? (await import("./helm/piped.ts")).readPipedChart(source, context)
    : readManifests(source, { namespace: context.settings.namespace });
  return { ...contents, name, applier: "kubectl", sequence };
}

/** `--applier` says how the paths are applied. An application still has its own controller, unless order is off. */
function settleApplier(draft: Draft, { settings: { applier } }: LoadContext): void {
  if (!draft.declaredBy && applier !== "auto" && applier !== "none") draft.applier = applier;
  else if (!draft.declaredBy && draft.resources.some(isForArgoCd)) draft.applier = "argocd";
  Object.assign(draft, appliedBy(draft.applier, draft));
  if (applier === "none") draft.applier = applier;
}

function isEmpty({
  resources,
  declarations,
  problems,
  declaredBy,
  releases,
  unseenNamespaces,
  expected,
  destroyed,
}: Root): boolean {
  return (
    !declaredBy &&
    [resources, declarations, problems, releases, unseenNamespaces, expected, destroyed].every((list) => !list?.length)
  );
}

function requireSomethingExamined(roots: readonly Root[], paths: string, context: LoadContext): void {
  const problems = roots.flatMap((root) => root.problems);
  const missing = problems.find(({ key }) => key === MISSING_RENDERER);
  const hasObjects = roots.some((root) => root.resources.length + root.declarations.length > 0);
  if (missing && !hasObjects && problems.every(({ rule }) => rule === "unchecked")) {
    throw new UsageError(`${missing.message}; ${missing.help}`);
  }
  if (context.examined.size + context.skipped.length + problems.length === 0) {
    throw new UsageError(`no .yaml, .yml, .json or .tf file in ${paths}`);
  }
}
