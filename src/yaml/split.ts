// Cuts a file into documents by line, as kubectl does before any YAML parser sees it.

export interface Chunk {
  readonly start: number;
  readonly end: number;
  /** Set for one value of a JSON stream: how many keys were written, to tell whether one is repeated. */
  readonly jsonKeys?: number;
  /** The chunk is a line such as `--- {a: b}` or `----`, which kubectl refuses. */
  readonly badSeparator?: true;
}

export function* splitDocuments(text: string): Generator<Chunk> {
  let start = 0;
  while (start < text.length) {
    const found = text.startsWith("---", start) ? start : text.indexOf("\n---", start) + 1 || text.length;
    if (found > start) yield* splitJsonStream(text, start, found);
    if (found === text.length) return;
    start = text.indexOf("\n", found) + 1 || text.length;
    const rest = text.slice(found + 3, start).trim();
    if (rest !== "" && !rest.startsWith("#")) yield { start: found, end: start, badSeparator: true };
  }
}

const JSON_START = /\s*\{\s*["}]/y;

function* splitJsonStream(text: string, from: number, end: number): Generator<Chunk> {
  let start = from;
  for (;;) {
    JSON_START.lastIndex = start;
    const value = JSON_START.test(text) && JSON_START.lastIndex <= end ? scanJsonValue(text, start, end) : undefined;
    if (!value) break;
    yield value;
    start = value.end;
  }
  if (start < end) yield { start, end };
}

const [QUOTE, BACKSLASH, COLON, OPEN, CLOSE] = [0x22, 0x5c, 0x3a, 0x7b, 0x7d];

/** Finds the brace that closes the object at `start`. */
function scanJsonValue(text: string, start: number, end: number): Chunk | undefined {
  let [depth, jsonKeys] = [0, 0];
  for (let i = start; i < end; i++) {
    const code = text.charCodeAt(i);
    if (code === QUOTE) {
      while (++i < end && text.charCodeAt(i) !== QUOTE) if (text.charCodeAt(i) === BACKSLASH) i++;
    } else if (code === COLON) jsonKeys++;
    else if (code === OPEN) depth++;
    else if (code === CLOSE && --depth === 0) return { start, end: i + 1, jsonKeys };
  }
  return undefined;
}
