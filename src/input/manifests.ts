// Manifest text to resources that know their origin, and to the problems met on the way.
import { formatPath, isObject, type JsonObject, startsWithPath, textAt } from "../kube/json.ts";
import { fixedOrigin, type Location, type Origin, originWithin } from "../kube/origin.ts";
import { createResource, type Field, type Resource } from "../kube/resource.ts";
import { versionsOf } from "../kube/schema.ts";
import type { InputProblem } from "../model/problem.ts";
import type { Contents } from "../model/root.ts";
import { isManifest, isUnrenderedTemplate, mentionsIdentity, purposeOf } from "./classify.ts";
import type { LoadContext } from "./context.ts";
import { ReadError } from "./files.ts";
import { isKubeList, type Item, itemsOf } from "./lists.ts";
import type { SourceText } from "./source-text.ts";
import type { Document } from "./yaml/document.ts";
import { type ParsedDocument, type ParsedText, parseText, type SyntaxFault } from "./yaml/parse.ts";

export interface ManifestOptions {
  /** For objects that name none. */
  readonly namespace: string;
  /** For rendered text: where an object was really written. `written` is its place in this text. */
  readonly originOf?: (object: JsonObject, written: Origin, document: Document) => Origin;
}

export const NO_CONTENTS: Contents = { resources: [], declarations: [], problems: [] };

export function joinContents(parts: readonly Contents[]): Contents {
  return {
    resources: parts.flatMap((part) => part.resources),
    declarations: parts.flatMap((part) => part.declarations),
    problems: parts.flatMap((part) => part.problems),
  };
}

/** A field that stands for a position, or for a whole file. */
export function fieldAt(place: Location | string, resource?: Resource): Field {
  const location = typeof place === "string" ? { file: place, line: 1, column: 1 } : place;
  return { origin: fixedOrigin(location), path: [], resource };
}

export function unreadable(file: string, cause: string): InputProblem {
  return {
    rule: "unchecked",
    at: fieldAt(file),
    message: `${file} could not be read: ${cause}`,
    help: "make it readable, or list it under ignore in the config file",
  };
}

/** Reads a file as kubectl would. One that is no manifest is recorded as skipped, unless `named` and broken. */
export function readManifestFile(
  path: string,
  context: LoadContext,
  options: ManifestOptions & { named?: boolean },
): Contents {
  let source: SourceText;
  try {
    source = context.read(path);
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    return { ...NO_CONTENTS, problems: [unreadable(context.display(path), error.message)] };
  }
  const parsed = options.named || mentionsIdentity(source.text) ? parseText(source) : undefined;
  if (parsed && (isManifest(parsed) || (options.named && parsed.faults.length > 0))) {
    const contents = contentsOf(parsed, options);
    if (contents.resources.length + contents.declarations.length + contents.problems.length > 0) {
      context.examined.add(source.file);
      return contents;
    }
  }
  context.skip(path, "not a Kubernetes manifest");
  return NO_CONTENTS;
}

/** Reads text that is known to be manifests, such as standard input or a renderer's output. */
export function readManifests(source: SourceText, options: ManifestOptions): Contents {
  return contentsOf(parseText(source), options);
}

function contentsOf({ documents, faults }: ParsedText, options: ManifestOptions): Contents {
  const resources: Resource[] = [];
  const declarations: Resource[] = [];
  const problems = faultProblems(faults);
  for (const parsed of documents) {
    const { document, droppedAt } = parsed;
    for (const item of itemsOf(document.value)) {
      const written = item.path.length > 0 ? originWithin(document, ...item.path) : document;
      const { value } = item;
      const origin = (isObject(value) ? options.originOf?.(value, written, document) : undefined) ?? written;
      const refusal = refusalOf(item, origin);
      if (refusal) problems.push(refusal);
      if (refusal || !isObject(value)) continue;
      const purpose = purposeOf(value);
      if (purpose === "tool") continue;
      const resource = createResource(value, { origin, source: "manifest", namespace: options.namespace });
      (purpose === "applied" ? resources : declarations).push(resource);
      if (parsed.repeatedKeys.length > 0) problems.push(...repeatedKeyProblems(parsed, item, resource));
    }
    if (droppedAt) problems.push(droppedProblem(droppedAt));
  }
  return { resources, declarations, problems };
}

function faultProblems(faults: readonly SyntaxFault[]): InputProblem[] {
  const template = faults.find(({ text }) => isUnrenderedTemplate(text));
  if (template) {
    return [
      {
        rule: "unchecked",
        at: fieldAt(template.location),
        message: `${template.location.file} is a template that has not been rendered, so it was not checked`,
        help: "lint its rendered output (pipe it in with -), or list it under ignore in the config file",
      },
    ];
  }
  return faults.map(({ reason, location }) => ({
    rule: "parse-error",
    at: fieldAt(location),
    message: `${location.file} is not valid YAML or JSON: ${reason}`,
    label: reason,
    help: `${syntaxAdvice(reason)}; kubectl applies nothing from here to the end of the file`,
    key: reason,
  }));
}

function syntaxAdvice(reason: string): string {
  if (reason.includes("tab char")) return "indent with spaces";
  if (reason.includes("indentation")) return 'line it up with its siblings, or quote a value that holds ": "';
  if (reason.includes("alias"))
    return 'quote a value that starts with "*", or define the anchor earlier in this document';
  if (reason.includes("separator")) return 'put "---" on a line of its own';
  if (reason.includes("unexpected end")) return "close the quote or bracket that was opened above";
  return "correct the syntax at or just above this line";
}

/** Why kubectl would not take this for an object at all. */
function refusalOf({ value, path }: Item, origin: Origin): InputProblem | undefined {
  const refuse = (message: string, help: string): InputProblem => {
    return { rule: "invalid-manifest", at: { origin, path: [] }, message, help, key: message };
  };
  if (!isObject(value)) {
    const found = Array.isArray(value) ? "a bare list" : "a bare value";
    return refuse(
      `this document is ${found}, not a Kubernetes object`,
      'separate objects with "---", or wrap them in a List',
    );
  }
  if (path.length > 0 && isKubeList(value))
    return refuse("a List cannot hold another List", "move its items into the outer List");
  const missing = ["apiVersion", "kind"].filter((key) => typeof value[key] !== "string" || value[key] === "");
  if (missing.length === 0) return undefined;
  const kind = textAt(value, "kind") ?? "";
  const [version] = versionsOf(kind);
  const help = version
    ? `add this line:\napiVersion: ${version}`
    : `set ${missing.join(" and ")}, or remove a stray "---" above`;
  return {
    ...refuse(`this ${version ? kind : "document"} has no ${missing.join(" and no ")}`, help),
    kubernetes: `error validating data: ${missing.map((key) => `${key} not set`).join(", ")}`,
  };
}

function repeatedKeyProblems(
  { document, repeatedKeys }: ParsedDocument,
  item: Item,
  resource: Resource,
): InputProblem[] {
  const mine = repeatedKeys.filter(({ path }) => startsWithPath(path, item.path));
  const depth = item.path.length;
  const isTwoObjects = mine.some(({ path }) => path.length === depth + 1 && path[depth] === "kind");
  return (isTwoObjects ? mine.filter(({ path }) => path.length === depth + 1).slice(0, 1) : mine).map(
    ({ path, first, last }) => {
      const field = formatPath(path.slice(depth));
      const lost = fieldAt(document.locateNode(first));
      return {
        rule: "duplicate-key",
        at: fieldAt(document.locateNode(last), resource),
        key: field,
        ...(isTwoObjects
          ? {
              message: `${resource.kind} ${resource.name} overwrites the object above it, which is never applied`,
              label: "a second object starts here",
              help: 'add a line with "---" between the two objects',
              related: [{ at: lost, message: "this object is lost" }],
            }
          : {
              message: `${resource.kind} ${resource.name} sets ${field} twice, and the earlier value is dropped`,
              label: "this one wins",
              help: "merge the two, or remove one",
              related: [{ at: lost, message: "this value is lost" }],
            }),
      };
    },
  );
}

function droppedProblem(location: Location): InputProblem {
  return {
    rule: "duplicate-key",
    at: fieldAt(location),
    message: 'kubectl silently drops this text, because it follows "..." with no "---"',
    help: 'replace the "..." above with "---"',
    key: "...",
  };
}
