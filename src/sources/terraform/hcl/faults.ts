// Where a text stops being HCL. The parser's recovery wanders far, so this looks for the earliest sign of trouble.
import type { Node } from "web-tree-sitter";
import { within } from "../site.ts";
import { type Reading, siteOf } from "./nodes.ts";
import { HclSyntaxError } from "./syntax.ts";

const UNEXPECTED = "this is not expected here";

const OPENERS = new Map([
  ["block_start", { name: "block", closer: "block_end" }],
  ["object_start", { name: "brace", closer: "object_end" }],
  ["tuple_start", { name: "bracket", closer: "tuple_end" }],
  ["(", { name: "parenthesis", closer: ")" }],
  ["quoted_template_start", { name: "quote", closer: "quoted_template_end" }],
  ["template_interpolation_start", { name: "interpolation", closer: "template_interpolation_end" }],
  ["heredoc_start", { name: "heredoc", closer: "" }],
]);

interface Sign {
  readonly node: Node;
  readonly message: string;
}

export function faultIn(reading: Reading, root: Node): HclSyntaxError | undefined {
  const [quote, error] = [quoteAcrossLines(reading, root), root.hasError ? firstError(root) : undefined];
  const sign = quote && error && error.node.startIndex < quote.node.startIndex ? error : (quote ?? error);
  if (!sign) return undefined;
  const { start } = siteOf(reading, sign.node);
  return new HclSyntaxError(sign.message, within(reading.site, start, start + 1));
}

/** The grammar lets a quoted string run on over the end of its line. */
function quoteAcrossLines(reading: Reading, root: Node): Sign | undefined {
  const { text } = reading.site.source;
  const endsOrInterpolates = /(?:\\.|[^"\\\n])*?(?:"|[$%]\{)/y;
  const node = root.descendantsOfType("quoted_template_start").find((quote) => {
    endsOrInterpolates.lastIndex = siteOf(reading, quote).end;
    return !quote.isMissing && !endsOrInterpolates.test(text);
  });
  return node && { node, message: "this quote is not closed" };
}

function firstError(root: Node): Sign {
  let node = root;
  for (let child: Node | undefined = root; child; child = node.children.find((next) => next.hasError)) {
    node = child;
    // Text that is no token at all is taken for the name of a heredoc.
    if (!node.isError || node.children.some(({ type }) => type === "heredoc_start")) continue;
    const stray = node.children.find(({ hasError, type }) => hasError || type === "heredoc_identifier");
    if (stray && !stray.hasError) return { node: stray, message: UNEXPECTED };
  }
  const whole = node.isMissing ? closable(node) : node;
  const opener = whole && lastUnclosed(whole);
  if (!opener) return { node, message: UNEXPECTED };
  return { node: opener, message: `this ${OPENERS.get(opener.type)?.name ?? ""} is not closed` };
}

/** What a missing token would have closed. */
function closable({ type, parent }: Node): Node | null | undefined {
  if (type === "}" || type === "]") return parent?.parent;
  return type === "<<" ? undefined : parent;
}

function lastUnclosed(parent: Node): Node | undefined {
  const open: Node[] = [];
  for (const child of parent.children.filter(({ hasError }) => !hasError)) {
    if (OPENERS.has(child.type)) open.push(child);
    else if (OPENERS.get(open.at(-1)?.type ?? "")?.closer === child.type) open.pop();
  }
  return open.at(-1);
}
