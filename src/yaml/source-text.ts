import type { Location } from "../kube/origin.ts";

const LONGEST_EXCERPT = 400;

/** A file's text, and the way from an offset in it to a line. */
export class SourceText {
  private lineStarts: number[] | undefined;

  constructor(
    /** As it is shown. */
    readonly file: string,
    readonly text: string,
  ) {}

  /** The excerpt is the raw line: a caller that may be looking at a Secret masks it. */
  locate(start: number, end = start): Location {
    const starts = (this.lineStarts ??= lineStartsOf(this.text));
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= start) low = middle;
      else high = middle - 1;
    }
    const lineStart = starts[low] ?? 0;
    const line = this.text.slice(lineStart, starts[low + 1]).trimEnd();
    const column = start - lineStart + 1;
    const marked = line.slice(column - 1, end - lineStart).trimEnd();
    const position = { file: this.file, line: low + 1, column, endColumn: column + Math.max(1, marked.length) };
    return line.length > LONGEST_EXCERPT ? position : { ...position, excerpt: line };
  }
}

function lineStartsOf(text: string): number[] {
  const starts = [0];
  for (let i = text.indexOf("\n"); i >= 0; i = text.indexOf("\n", i + 1)) starts.push(i + 1);
  return starts;
}
