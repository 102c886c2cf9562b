// Where kubectl's parser and js-yaml disagree on syntax that people really write.
import { YAMLException } from "js-yaml";
import { DocumentError, offsetOf } from "./error.ts";
import type { SyntaxNode } from "./tree.ts";

/** What only kubectl accepts, each with a stand-in of the same length from Unicode's private use area. */
const ACCEPTED = [
  { written: /-(?=[,\]}])/y, back: 0, standIn: "\ue000", means: "-" },
  { written: /\\'/y, back: 1, standIn: "\ue001\ue002", means: "'" },
];

/** The text with the spot that js-yaml stumbled on replaced, if kubectl accepts it. */
export function withStandIn(text: string, error: unknown): string | undefined {
  if (!(error instanceof YAMLException)) return undefined;
  for (const { written, back, standIn } of ACCEPTED) {
    const at = (written.lastIndex = offsetOf(error) - back);
    if (written.test(text)) return text.slice(0, at) + standIn + text.slice(at + standIn.length);
  }
  return undefined;
}

export function withoutStandIns(text: string): string {
  return ACCEPTED.reduce((now, { standIn, means }) => now.replaceAll(standIn, means), text);
}

/** Text in which `refuseAsKubectl` may find something. */
export const MAYBE_REFUSED = /^\t|\\\/|[[{,] *[^\s"',[\]{}]*\?|[:-] +&[\w-]*[./]/m;

/** Throws for what only js-yaml accepts. */
export function refuseAsKubectl(text: string, root: SyntaxNode | undefined): void {
  const mayHoldTabs: SyntaxNode[] = [];

  function visit(node: SyntaxNode | undefined, inFlow: boolean): void {
    if (!node) return;
    const written = text.slice(node.start, node.end);
    const refuse = (reason: string, offset = 0): never => {
      throw new DocumentError("other", reason, node.start + offset);
    };
    const isScalar = !node.entries && !node.items;
    const first = written.replace(/^([&!]\S*\s+)+/, "").charAt(0);
    const isQuoted = isScalar && (first === '"' || first === "'");
    const isFlow = !isScalar && (first === "[" || first === "{");
    if (isQuoted || isFlow) mayHoldTabs.push(node);
    if (/^&[\w-]*[./]/.test(written)) refuse("an anchor's name may hold only letters, digits, - and _");
    if (isScalar && inFlow && !isQuoted && written.includes("?"))
      refuse('a value with "?" needs quotes inside [] or {}');
    const slash = isScalar && first === '"' ? written.replaceAll("\\\\", "  ").indexOf("\\/") : -1;
    if (slash >= 0) refuse('unknown escape sequence: write "/" without the backslash', slash);
    for (const child of node.items ?? node.entries?.flatMap(({ key, node }) => [key, node]) ?? [])
      visit(child, inFlow || isFlow);
  }

  visit(root, false);
  let next = 0;
  for (const { index } of root ? text.matchAll(/^\t/gm) : []) {
    while ((mayHoldTabs[next]?.end ?? Infinity) <= index) next++;
    if ((mayHoldTabs[next]?.start ?? Infinity) > index) {
      throw new DocumentError("tab", "tab characters must not be used in indentation, even on an empty line", index);
    }
  }
}
