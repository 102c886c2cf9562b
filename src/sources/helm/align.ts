// Which line of a template made which line of its output. Helm does not say, so the two are matched as a diff does.

const ACTION = /\{\{.*?\}\}/;
/** Beyond this many pairs of lines the table would be slow to fill, and the top of the file has to do. */
const MOST_PAIRS = 4_000_000;

/** The fixed text between a line's actions; none for a line that is only actions or a comment. */
function literalsOf(line: string): string[] | undefined {
  const literals = line.trimEnd().split(ACTION);
  return literals.join("").trim() === "" || /^\s*#/.test(line) ? undefined : literals;
}

/** 2 for a line with no action, 1 for one that can give `rendered`, else 0. */
function likeness(literals: readonly string[] | undefined, rendered: string): number {
  const [first, ...rest] = literals ?? [];
  if (first === undefined) return 0;
  if (rest.length === 0) return first === rendered ? 2 : 0;
  const indent = first.trim() === "" ? first.length : first.search(/\S/);
  if (!rendered.startsWith(first.trimEnd()) || rendered.search(/\S/) !== indent) return 0;
  let position = first.trimEnd().length;
  for (const literal of rest.map((it) => it.trim())) {
    position = rendered.indexOf(literal, position);
    if (position < 0) return 0;
    position += literal.length;
  }
  return 1;
}

/** Aligns the output with the one document of the template that it is most like. */
export function alignDocument(template: readonly string[], output: readonly string[]): (number | undefined)[] {
  const starts = template.flatMap((line, i) => (i === 0 || line.startsWith("---") ? i : []));
  const candidates = starts.map((start, i) => {
    const lines = template.slice(start, starts[i + 1]);
    const aligned = align(lines, output);
    const score = aligned.reduce<number>(
      (sum, column, row) =>
        sum + (column === undefined ? 0 : likeness(literalsOf(lines[column] ?? ""), output[row]?.trimEnd() ?? "")),
      0,
    );
    return { score, aligned: aligned.map((column) => (column === undefined ? undefined : column + start)) };
  });
  return candidates.sort((a, b) => b.score - a.score)[0]?.aligned ?? [];
}

/** For each rendered line, the index of its template line; undefined where `include` or `toYaml` wrote it. */
export function align(template: readonly string[], output: readonly string[]): (number | undefined)[] {
  const rendered = output.map((line) => line.trimEnd());
  const patterns = template.map(literalsOf);
  const aligned = new Array<number | undefined>(rendered.length).fill(undefined);
  const width = patterns.length + 1;
  if (width * rendered.length > MOST_PAIRS) return aligned;

  const scores = new Int32Array(width * (rendered.length + 1));
  const score = (row: number, column: number): number => scores[row * width + column] ?? 0;
  const paired = (row: number, column: number): number => {
    const gain = likeness(patterns[column], rendered[row] ?? "");
    return gain > 0 ? gain + score(row + 1, column + 1) : 0;
  };
  for (let row = rendered.length - 1; row >= 0; row--) {
    for (let column = patterns.length - 1; column >= 0; column--) {
      scores[row * width + column] = Math.max(paired(row, column), score(row + 1, column), score(row, column + 1));
    }
  }
  for (let row = 0, column = 0; score(row, column) > 0;) {
    if (paired(row, column) === score(row, column)) aligned[row++] = column++;
    else if (score(row, column + 1) === score(row, column)) column++;
    else row++;
  }
  return withRepeats(aligned, (row, column) => likeness(patterns[column], rendered[row] ?? "") > 0, template);
}

/** A `range` writes its lines many times, and a diff pairs each only once. */
function withRepeats(
  aligned: readonly (number | undefined)[],
  isLike: (row: number, column: number) => boolean,
  template: readonly string[],
): (number | undefined)[] {
  const open: { readonly word: string; readonly start: number }[] = [];
  const ranges: { readonly start: number; readonly end: number }[] = [];
  for (const [column, line] of template.entries()) {
    for (const [, word = ""] of line.matchAll(/\{\{-?\s*(range|if|with|define|block|end)\b/g)) {
      const closed = word === "end" ? open.pop() : undefined;
      if (word !== "end") open.push({ word, start: column });
      if (closed?.word === "range") ranges.push({ start: closed.start, end: column });
    }
  }
  let last = 0;
  return aligned.map((column, row) => {
    if (column !== undefined) return (last = column);
    const next = aligned.slice(row).find((it) => it !== undefined) ?? template.length;
    return ranges
      .filter(({ start, end }) => end >= last && start <= next)
      .flatMap(({ start, end }) => Array.from({ length: end - start }, (_, i) => start + i))
      .find((it) => isLike(row, it));
  });
}
