// A fix as text to paste, in the language of the file that it goes into.
import { dump } from "js-yaml";
import { isList, isObject, type JsonObject } from "../util/json.ts";
import type { Origin } from "./origin.ts";
import { isMapArgument, providerName } from "./provider-spelling.ts";
import type { Field } from "./resource.ts";

/** HCL that spells fields as the API does, as `kubernetes_manifest` and `yamlencode` take them. */
export interface HclObjectOrigin extends Origin {
  readonly apiSpelling: true;
}

/** `piece` is some fields of one object in the API's spelling, such as `{ tolerations: [{ key: "a" }] }`. */
export function snippet({ origin }: Pick<Field, "origin">, piece: Readonly<JsonObject>): string {
  if (origin.syntax === "yaml") return dump(piece, { lineWidth: -1, noRefs: true, skipInvalid: true }).trimEnd();
  if (origin.syntax === "json") return JSON.stringify(piece, null, 2).slice(2, -2).replace(/^ {2}/gm, "");
  return ("apiSpelling" in origin ? attributes(piece) : blocks(piece)).join("\n");
}

/** A field's name as it is written at `field`: `node_selector` for `nodeSelector` in a provider's block. */
export function spelling({ origin }: Pick<Field, "origin">, name: string): string {
  return origin.syntax === "hcl" && !("apiSpelling" in origin) ? providerName(name) : name;
}

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

function entriesOf(object: Readonly<JsonObject>): [string, unknown][] {
  return Object.entries(object).filter(([, value]) => value !== undefined);
}

function blocks(object: Readonly<JsonObject>): string[] {
  return entriesOf(object).flatMap(([field, value]) => {
    const name = providerName(field);
    const items = isList(value) ? value : [value];
    const isSelectorMap = field === "selector" && isObject(value) && !Object.values(value).some(isCollection);
    const isBlock = items.length > 0 && items.every(isObject) && !isMapArgument(field) && !isSelectorMap;
    if (!isBlock) return attribute(name, value);
    return items.flatMap((item) => enclosed(`${name} {`, blocks(item), "}"));
  });
}

function attributes(object: Readonly<JsonObject>): string[] {
  return entriesOf(object).flatMap(([key, value]) =>
    attribute(/^[a-z_][\w-]*$/i.test(key) && key !== "for" ? key : quoted(key), value),
  );
}

function attribute(name: string, value: unknown): string[] {
  const [first, ...rest] = expression(value);
  return [`${name} = ${first ?? ""}`, ...rest];
}

function expression(value: unknown): string[] {
  if (isObject(value)) return enclosed("{", attributes(value), "}");
  if (!isList(value)) return [typeof value === "string" ? quoted(value) : JSON.stringify(value ?? null)];
  if (!value.some(isCollection)) return [`[${value.flatMap(expression).join(", ")}]`];
  const items = value.flatMap((item) => `${expression(item).join("\n")},`.split("\n"));
  return enclosed("[", items, "]");
}

function enclosed(open: string, lines: readonly string[], close: string): string[] {
  return lines.length === 0 ? [open + close] : [open, ...indented(lines), close];
}

function isCollection(value: unknown): boolean {
  return isList(value) || isObject(value);
}

/** A `${…}` stays as it is: it is the placeholder of an expression, and pastes as that expression. */
function quoted(text: string): string {
  return JSON.stringify(text).replaceAll("%{", "%%{");
}
