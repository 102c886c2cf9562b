// Positions in a large list. Only the item that a finding points into is parsed again, never the whole file.
import { type Path, textAt } from "../../util/json.ts";
import type { Location, Origin, Part } from "../../kube/origin.ts";
import { SourceText } from "../../yaml/source-text.ts";
import { Document } from "../../yaml/document.ts";

/** Offsets into the source. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface ListText {
  readonly source: SourceText;
  readonly syntax: "yaml" | "json";
  spanOf(index: number): Span;
}

export class ItemOrigin implements Origin {
  /** A fix goes into the user's manifest, never into the snapshot. */
  readonly syntax = "yaml";

  constructor(
    private readonly list: ListText,
    private readonly index: number,
    private readonly value: unknown,
  ) {}

  get file(): string {
    return this.list.source.file;
  }

  locate(path: Path, part?: Part): Location {
    const span = this.list.spanOf(this.index);
    const first = this.list.source.locate(span.start);
    const text = itemText(this.list, span);
    const inside = new Document(new SourceText(this.file, text), 0, text.length, this.value, this.list.syntax);
    const { line, column, endColumn = column, excerpt } = inside.locate(path, part);
    const shift = line === 1 ? first.column - 1 : 0;
    const position = { file: this.file, line: first.line + line - 1, column: column + shift };
    if (excerpt === undefined || shift > 0 || textAt(this.value, "kind") === "Secret") return position;
    return { ...position, endColumn, excerpt };
  }
}

/** An item as a document of its own, with each character in its column. */
export function itemText({ source, syntax }: Omit<ListText, "spanOf">, { start, end }: Span): string {
  return syntax === "yaml" ? ` ${source.text.slice(start + 1, end)}` : source.text.slice(start, end);
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN, CLOSE] = [0x22, 0x5c, 0x5b, 0x5d, 0x7b, 0x7d];

/** Where the objects under `items` are in a valid JSON object. */
export function jsonItemSpans(text: string, { start, end }: Span): Span[] {
  const spans: Span[] = [];
  let [depth, itemStart, inItems] = [0, 0, false];
  for (let i = start; i < end; i++) {
    const code = text.charCodeAt(i);
    if (code === QUOTE) {
      if (depth === 1) inItems = text.startsWith('"items"', i);
      while (++i < end && text.charCodeAt(i) !== QUOTE) if (text.charCodeAt(i) === BACKSLASH) i++;
    } else if (code === OPEN || code === OPEN_LIST) {
      if (++depth === 3) itemStart = i;
    } else if ((code === CLOSE || code === CLOSE_LIST) && depth-- === 3 && inItems) {
      spans.push({ start: itemStart, end: i + 1 });
    }
  }
  return spans;
}

/** Where the items are in a YAML list laid out as kubectl prints it: each begins with a dash in the first column. */
export function yamlItemSpans(text: string, { start, end }: Span): Span[] {
  const chunk = text.slice(start, end);
  const key = /^items:\r?\n(?=- )/m.exec(chunk);
  if (!key) return [];
  const spans: Span[] = [];
  const unindented = /\n[^\s#]/g;
  let from = key.index + key[0].length;
  while (chunk.startsWith("- ", from)) {
    unindented.lastIndex = from;
    const to = (unindented.exec(chunk)?.index ?? chunk.length - 1) + 1;
    spans.push({ start: start + from, end: start + to });
    from = to;
  }
  return spans;
}
