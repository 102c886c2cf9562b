// Keeps a Secret's values out of code frames. It goes by the text, because the document may not parse.
import type { Location } from "../kube/origin.ts";

const SECRET_KIND = /kind["']?\s*:?\s*["']?\w*secret(?:list)?\b|stringData/i;
const SECRET_REFERENCE = /kind["']?\s*:\s*["']?(?:External|Sealed|Push|Vault)\w*Secret\b/g;
const DATA_KEY = /^\s*["']?data["']?\s*:/m;
const CONFIG_MAP_KIND = /kind["']?\s*:\s*["']?ConfigMap\b/;

/** True also of a document with `data` whose kind is lost or misspelt. */
export function mayHoldSecret(text: string): boolean {
  const rest = text.replace(SECRET_REFERENCE, "kind: ConfigMap");
  return SECRET_KIND.test(rest) || (DATA_KEY.test(rest) && !CONFIG_MAP_KIND.test(rest));
}

const ONE_KEY = /^\s*(?:- +)?["']?[\w./-]+["']?: *$/;

/**
 * Shows no more of the line than the marked text, if that is `safe`, and the key before it.
 * With no key known to be one, as in a syntax error, it shows nothing: the line may be the middle of a value.
 */
export function masked(location: Location, shows: "marked" | "key" | "nothing"): Location {
  const { excerpt = "", column, endColumn = column, file, line } = location;
  if (shows === "nothing" || excerpt === "") return { file, line, column };
  const before = excerpt.slice(0, column - 1);
  const lead = ONE_KEY.test(before) || /^[\s-]*$/.test(before) ? before : "…".padStart(before.length);
  if (shows === "key") return { file, line, column, endColumn: column + 8, excerpt: `${lead}<hidden>` };
  const rest = excerpt.slice(endColumn - 1);
  const tail = /^\s*[:,]?$/.test(rest) ? rest : rest.startsWith(":") ? ": <hidden>" : " …";
  return { ...location, excerpt: lead + excerpt.slice(column - 1, endColumn - 1) + tail };
}
