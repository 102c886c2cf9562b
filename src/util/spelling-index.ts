import { compareText, unique } from "./collections.ts";

const MOST_COMPARED = 24;

/** Narrows many names to the few that one may be a misspelling of. A typo leaves the start or the end of a name whole. */
export class SpellingIndex<T> {
  private sorted: readonly (readonly { readonly key: string; readonly item: T }[])[] | undefined;

  constructor(
    private readonly items: readonly T[],
    private readonly nameOf: (item: T) => string,
  ) {}

  near(name: string): readonly T[] {
    if (this.items.length <= 8 * MOST_COMPARED) return this.items;
    this.sorted ??= READINGS.map((read) =>
      this.items.map((item) => ({ key: read(this.nameOf(item)), item })).sort((a, b) => compareText(a.key, b.key)),
    );
    const found = this.sorted.flatMap((entries, i) => {
      const key = READINGS[i]?.(name) ?? name;
      let [low, high] = [0, entries.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((entries[middle]?.key ?? "") < key) low = middle + 1;
        else high = middle;
      }
      return entries.slice(Math.max(0, low - MOST_COMPARED / 2), low + MOST_COMPARED / 2);
    });
    return unique(found.map(({ item }) => item));
  }
}

const READINGS: readonly ((name: string) => string)[] = [(name) => name, (name) => name.split("").reverse().join("")];
