// A snapshot's text to documents. It may be hundreds of megabytes, so what kubectl prints takes a short way.
import { isObject, type JsonObject } from "../../util/json.ts";
import { type Origin, originWithin } from "../../kube/origin.ts";
import { UsageError } from "../../model/options.ts";
import { SourceText } from "../../yaml/source-text.ts";
import { Document } from "../../yaml/document.ts";
import { parseText } from "../../yaml/parse.ts";
import { splitDocuments } from "../../yaml/split.ts";
import { ItemOrigin, itemText, jsonItemSpans, type ListText, type Span, yamlItemSpans } from "./item-origin.ts";

export interface SnapshotDocument {
  readonly value: unknown;
  /** The document's own fields; for those of its items, use `originOfItem`. */
  readonly origin: Origin;
  originOfItem(index: number, item: unknown): Origin;
}

/** Throws UsageError. */
export function documentsOf(source: SourceText): SnapshotDocument[] {
  const { text } = source;
  const whole = jsonDocument(source, { start: 0, end: text.length });
  if (whole) return [whole];
  return [...splitDocuments(text)].flatMap(
    (chunk) =>
      jsonDocument(source, chunk) ??
      appendedLists(text, chunk).flatMap((span) => yamlList(source, span) ?? anyDocuments(source, span)),
  );
}

function jsonDocument(source: SourceText, span: Span): SnapshotDocument | undefined {
  let value: unknown;
  try {
    value = JSON.parse(source.text.slice(span.start, span.end));
  } catch {
    return undefined;
  }
  let spans: Span[] | undefined;
  const spanOf = (index: number): Span => (spans ??= jsonItemSpans(source.text, span))[index] ?? headOf(span);
  return listDocument({ source, syntax: "json", spanOf }, span, value);
}

/** `kubectl get … -o yaml >> file` puts no `---` between the lists, and YAML would keep only the last. */
function appendedLists(text: string, { start, end }: Span): Span[] {
  const later = [...text.slice(start, end).matchAll(/^apiVersion: v1\r?\nitems:/gm)].filter(
    ({ index }) => index > 0 && /^(apiVersion|items):/m.test(text.slice(start, start + index)),
  );
  const starts = [start, ...later.map(({ index }) => start + index)];
  return starts.map((from, i) => ({ start: from, end: starts[i + 1] ?? end }));
}

/** Item by item. Undefined if that does not work, as when an alias leads from one item to another. */
function yamlList(source: SourceText, span: Span): SnapshotDocument | undefined {
  const spans = yamlItemSpans(source.text, span);
  const [first, last] = [spans[0], spans.at(-1)];
  if (!first || !last) return undefined;
  const list: ListText = { source, syntax: "yaml", spanOf: (index) => spans[index] ?? first };
  const rest = soleMapping(source.text.slice(span.start, first.start) + source.text.slice(last.end, span.end));
  const items = rest?.items === null ? spans.map((item) => soleMapping(itemText(list, item))) : [undefined];
  return items.includes(undefined) ? undefined : listDocument(list, span, { ...rest, items });
}

function soleMapping(text: string): JsonObject | undefined {
  const { documents, faults } = parseText(new SourceText("", text));
  const [only] = documents;
  const isPlain = documents.length === 1 && faults.length === 0 && only?.repeatedKeys.length === 0;
  return isPlain && isObject(only.document.value) ? only.document.value : undefined;
}

function listDocument(list: ListText, span: Span, value: unknown): SnapshotDocument {
  const { source, syntax } = list;
  const hasItems = isObject(value) && "items" in value;
  return {
    value,
    origin: hasItems ? headerOrigin(list, span) : new Document(source, span.start, span.end, value, syntax),
    originOfItem: (index, item) => new ItemOrigin(list, index, item),
  };
}

const headOf = ({ start, end }: Span): Span => ({ start, end: Math.min(end, start + 64 * 1024) });

/** Finds a list's own fields by their text, which spares parsing the items. */
function headerOrigin({ source, syntax }: ListText, span: Span): Origin {
  const { start, end } = headOf(span);
  return {
    file: source.file,
    syntax,
    locate([key = ""]) {
      const head = source.text.slice(start, end);
      const [, before, value = ""] = new RegExp(`^([^]*?\\b${key}"?: *)([^,\\r\\n]*)`).exec(head) ?? [];
      const at = start + (before?.length ?? head.search(/\S/));
      return source.locate(at, at + value.length);
    },
  };
}

function anyDocuments(source: SourceText, { start, end }: Span): SnapshotDocument[] {
  const { documents, faults } = parseText(new SourceText(source.file, source.text.slice(start, end)));
  const refuse = (line: number, reason: string): UsageError =>
    new UsageError(`snapshot ${source.file}:${source.locate(start).line + line - 1}: ${reason}`);
  const [fault] = faults;
  if (fault) throw refuse(fault.location.line, `${fault.reason}; was the file cut short or edited?`);
  return documents.map(({ document, repeatedKeys }) => {
    const repeated = repeatedKeys.find(({ path }) => path.length === 1);
    if (repeated) {
      const reason = `"${repeated.path.join("")}" is repeated, which would drop the object before it; put --- between objects`;
      throw refuse(document.locateNode(repeated.last).line, reason);
    }
    const { value, syntax } = document;
    const origin = new Document(source, start + document.start, start + document.end, value, syntax);
    return { value, origin, originOfItem: (index) => originWithin(origin, "items", index) };
  });
}
