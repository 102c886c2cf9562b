export function getOrCreate<K, V>(map: Map<K, V>, key: K, create: () => NoInfer<V>): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** By code unit, as Go sorts; the locale must not change a report. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Computes `derive` once for each object, such as a cluster or a resource. */
export function memoize<K extends object, V>(derive: (key: K) => V): (key: K) => V {
  const cache = new WeakMap<K, V>();
  return (key) => {
    let value = cache.get(key);
    if (value === undefined && !cache.has(key)) cache.set(key, (value = derive(key)));
    return value as V;
  };
}

const MOST_REMEMBERED = 4096;
const LONGEST_REMEMBERED = 320;

/** For a function of text that meets the same few texts again and again. It forgets, so a server does not grow. */
export function memoizeText<V>(derive: (text: string) => V): (text: string) => V {
  const cache = new Map<string, V>();
  return (text) => {
    let value = cache.get(text);
    if (value !== undefined || cache.has(text)) return value as V;
    if (text.length > LONGEST_REMEMBERED) return derive(text);
    if (cache.size >= MOST_REMEMBERED) cache.clear();
    cache.set(text, (value = derive(text)));
    return value;
  };
}
