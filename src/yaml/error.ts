import type { YAMLException } from "js-yaml";

/** The kind of mistake behind a syntax fault, which decides the advice. */
export type SyntaxCause =
  | "tab"
  | "non-breaking-space"
  | "code-fence"
  | "too-large"
  | "indentation"
  | "alias"
  | "separator"
  | "unclosed"
  | "other";

/** A fault in a document, at an offset into it. */
export class DocumentError extends Error {
  constructor(
    override readonly cause: SyntaxCause,
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** js-yaml has no error codes, so the reasons in its lib/loader.js are matched, here and nowhere else. */
const PARSER_REASONS: readonly (readonly [RegExp, SyntaxCause])[] = [
  [/tab char/, "tab"],
  [/nesting/, "too-large"],
  [/indentation/, "indentation"],
  [/alias/, "alias"],
  [/separator/, "separator"],
  [/unexpected end/, "unclosed"],
];

export function causeOfParserReason(reason: string): SyntaxCause {
  return PARSER_REASONS.find(([pattern]) => pattern.test(reason))?.[1] ?? "other";
}

/** js-yaml quotes alias and tag names, which may be a password that starts with * or !. */
export function withoutQuotedInput(reason: string): string {
  return reason.replace(/:? ?(["!<]|: ).*/s, "");
}

export function offsetOf(error: YAMLException): number {
  // An error about the stream as a whole has no mark, whatever the types say.
  return (error.mark as { position: number } | undefined)?.position ?? 0;
}
