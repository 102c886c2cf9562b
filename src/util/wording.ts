import { distance } from "fastest-levenshtein";

/** `1 node`, `3 nodes`. */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

/** `a, b and c`, or `a, b, c and 4 more`. */
export function listOf(items: readonly string[], most = 4, conjunction = "and"): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1) ?? ""}` : shown.join("");
}

/** The candidate that `typed` is most likely a misspelling of. */
export function nearestSpelling(typed: string, candidates: Iterable<string>): string | undefined {
  const fold = (text: string): string => text.toLowerCase().replace(/[-_.]/g, "");
  const wanted = fold(typed);
  let best: string | undefined;
  let limit = Math.min(3, Math.floor((wanted.length + 1) / 4));
  for (const candidate of candidates) {
    if (candidate === typed) continue;
    const folded = fold(candidate);
    if (Math.abs(folded.length - wanted.length) > limit) continue;
    const edits = isTransposition(wanted, folded) ? 1 : distance(wanted, folded);
    if (edits <= limit) [best, limit] = [candidate, edits - 1];
  }
  return best;
}

function isTransposition(a: string, b: string): boolean {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return i < a.length - 1 && a[i] === b[i + 1] && a[i + 1] === b[i] && a.slice(i + 2) === b.slice(i + 2);
}
