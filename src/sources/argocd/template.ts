// Fills in an ApplicationSet's template. What is not understood becomes a placeholder.
import { posix } from "node:path";
import { asText, isList, isObject, type JsonObject, own, valueAt } from "../../util/json.ts";
import { unknownValue } from "../../kube/unknown.ts";

export type Parameters = Readonly<JsonObject>;

export function normalized(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z0-9.-]/g, "-")
    .replace(/^[-.]+|[-.]+$/g, "");
}

/** A piped value is the last argument. */
const FUNCTIONS: Readonly<Record<string, (...args: string[]) => string>> = {
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  toString: (text: string) => text,
  normalize: normalized,
  base: (path) => posix.basename(path),
  dir: (path) => posix.dirname(path),
  replace: (from, to, text) => text.replaceAll(from, () => to),
  trimPrefix: (prefix, text) => (text.startsWith(prefix) ? text.slice(prefix.length) : text),
  trimSuffix: (suffix, text) => (suffix !== "" && text.endsWith(suffix) ? text.slice(0, -suffix.length) : text),
  trunc: (length, text) => text.slice(0, Number(length)),
};

export function fill(template: unknown, parameters: Parameters): unknown {
  if (isList(template)) return template.map((item) => fill(item, parameters));
  if (isObject(template)) {
    return Object.fromEntries(
      Object.entries(template).map(([key, value]) => [fill(key, parameters), fill(value, parameters)]),
    );
  }
  if (typeof template !== "string") return template;
  return template.replace(
    /\{\{-?(.*?)-?\}\}/g,
    (_, action: string) => asText(evaluate(action.trim(), parameters)) ?? unknownValue(action.trim()),
  );
}

function evaluate(action: string, parameters: Parameters): unknown {
  // Without goTemplate: {{cluster.name}}, {{path}} and {{path[1]}}.
  if (/^\w[\w./[\]-]*$/.test(action)) {
    const steps = action.replace(/^path\[(\d+)\]$/, "path.segments.$1").split(".");
    return asText(own(parameters, action)) ?? valueAt(parameters, ...steps, ...(action === "path" ? ["path"] : []));
  }
  const term = (word: string): unknown => {
    if (word.startsWith('"')) return word.slice(1, -1);
    return /^\d+$/.test(word)
      ? word
      : word.startsWith(".")
        ? valueAt(parameters, ...word.split(".").filter(Boolean))
        : undefined;
  };
  if (/[()]/.test(action)) return undefined;
  return action.split("|").reduce<unknown>((piped, stage, i) => {
    const [head = "", ...words] = stage.match(/"[^"]*"|\S+/g) ?? [];
    const args = [...words.map(term), ...(i > 0 ? [piped] : [])];
    if (args.length === 0) return term(head);
    if (head === "default") return args[1] === undefined || args[1] === "" ? args[0] : args[1];
    if (head === "index") return valueAt(args[0], ...args.slice(1).map(String));
    const [apply, texts] = [own(FUNCTIONS, head), args.flatMap((it) => asText(it) ?? [])];
    return apply?.length === texts.length && texts.length === args.length ? apply(...texts) : undefined;
  }, undefined);
}
