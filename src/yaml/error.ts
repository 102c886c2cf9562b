import type { YAMLException } from "js-yaml";

/** A fault in a document, at an offset into it. */
export class DocumentError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

export function offsetOf(error: YAMLException): number {
  // An error about the stream as a whole has no mark, whatever the types say.
  return (error.mark as { position: number } | undefined)?.position ?? 0;
}
