/** Choices that depend on the seed alone. */
export function randomFrom(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const next = () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  };
  const int = (least, most) => least + Math.floor(next() * (most - least + 1));
  const pick = (items) => items[int(0, items.length - 1)];
  const chance = (probability) => next() < probability;
  return {
    int,
    pick,
    chance,
    /** What `make` gives, or undefined. */
    maybe: (probability, make) => (chance(probability) ? make() : undefined),
    list: (least, most, make) => Array.from({ length: int(least, most) }, (_, i) => make(i)),
    /** Between one and `most` different items. */
    some: (items, most) => [...new Set(Array.from({ length: int(1, most) }, () => pick(items)))],
  };
}

export function uniqueBy(items, keyOf) {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}
