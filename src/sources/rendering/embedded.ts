// YAML that is written inside a string of another document, such as an inline patch or an Application's values.
import { resolve } from "node:path";
import type { Location, Origin } from "../../kube/origin.ts";
import type { Field } from "../../kube/resource.ts";
import type { LoadContext } from "../context.ts";
import { SourceText } from "../../yaml/source-text.ts";
import { parseText } from "../../yaml/parse.ts";

export interface Embedded {
  readonly value: unknown;
  readonly origin: Origin;
}

/** The documents in `text`, which is the value of `field`. Undefined if it does not parse. */
export function embeddedDocuments(text: string, field: Field, context: LoadContext): Embedded[] | undefined {
  const { documents, faults } = parseText(new SourceText(field.origin.file, text));
  if (faults.length > 0) return undefined;
  const lines = text.split("\n");

  /** A line of a `|` block is found in the file. For any other string, the string's own position is given. */
  function inFile(inner: Location): Location {
    const outer = field.origin.locate(field.path);
    const line = outer.line + inner.line;
    const source = context.workspace.tryRead(resolve(context.cwd, outer.file));
    const [written = "", wanted = ""] = [source?.text.split("\n", line)[line - 1], lines[inner.line - 1]];
    if (wanted.trim() === "" || written.trim() !== wanted.trim()) return { ...outer, excerpt: undefined };
    const indent = written.trimEnd().length - wanted.trimEnd().length;
    return {
      file: outer.file,
      line,
      column: inner.column + indent,
      endColumn: inner.endColumn === undefined ? undefined : inner.endColumn + indent,
      excerpt: inner.excerpt === undefined ? undefined : " ".repeat(Math.max(0, indent)) + inner.excerpt,
    };
  }

  return documents.map(({ document }) => ({
    value: document.value,
    origin: { file: field.origin.file, syntax: "yaml", locate: (path, part) => inFile(document.locate(path, part)) },
  }));
}
