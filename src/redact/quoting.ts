// Keeps Secret values out of what is quoted from a renderer or from the files behind its output.
import { asText, isList, isObject } from "../util/json.ts";
import type { Location } from "../kube/origin.ts";

const HIDDEN = "<hidden>";

/** The places where kustomize and helm print back their input. */
const DUMPS: readonly (readonly [RegExp, string])[] = [
  [/with config: `[^]*`/g, `with config ${HIDDEN}`],
  [/\[patch: "(?:\\.|[^"\\])*"\]/g, "an inline patch"],
  [/literal sources \[[^]*/g, "a literal is not written as key=value"],
  [/(env source files: \[[^\]]*\]):(?!.*(?:no such file|not in or below))[^]*/g, "$1 is not a list of KEY=value lines"],
  [/(!!\w+) `[^`]*`/g, `$1 ${HIDDEN}`],
  [/unknown anchor '[^']*'/g, "unknown anchor"],
  [/(invalid map key|unsupported map key|node contents|string field)[^]*/g, "$1"],
  [/map\[[^]*\]/g, HIDDEN],
  [/\{\\?"[^]*\}/g, HIDDEN],
];

const LONGEST_MESSAGE = 500;

/** One line, without input that the renderer printed back, and without any of `secrets`. */
export function safeToQuote(message: string, secrets: Iterable<string>): string {
  let text = DUMPS.reduce((rest, [dump, standIn]) => rest.replace(dump, standIn), message);
  const forms = [...secrets].flatMap((secret) => [
    secret,
    ...secret.split("\n"),
    Buffer.from(secret).toString("base64"),
  ]);
  // A very short value would blank out parts of ordinary words.
  for (const form of forms.filter((it) => it.trim().length >= 4).sort((a, b) => b.length - a.length)) {
    text = text.replaceAll(form.trim(), HIDDEN);
  }
  text = text.replace(/\s+/g, " ").trim();
  return text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE)}…` : text;
}

/** Every scalar in `value` that lies below a key which matches. */
export function* scalarsBelow(value: unknown, key: RegExp, isBelow = false): Generator<string> {
  if (isList(value)) for (const item of value) yield* scalarsBelow(item, key, isBelow);
  else if (isObject(value)) {
    for (const [name, child] of Object.entries(value)) yield* scalarsBelow(child, key, isBelow || key.test(name));
  } else if (isBelow && typeof value !== "boolean") yield asText(value) ?? "";
}

export function withoutExcerpt({ file, line, column }: Location): Location {
  return { file, line, column };
}
