export type Style = "bold" | "dim" | "red" | "yellow" | "green" | "blue" | "cyan";
export type Paint = (style: Style, text: string) => string;

const CODES: Record<Style, [on: number, off: number]> = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  blue: [34, 39],
  cyan: [36, 39],
};

export function painter(color: boolean): Paint {
  return (style, text) => (color ? `\x1b[${CODES[style][0]}m${text}\x1b[${CODES[style][1]}m` : text);
}

const CONTROL = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/**
 * Users' text as one inert line: no terminal escape, line break or direction override, and no `##[command]`,
 * which GitHub's runner obeys anywhere in a log line.
 */
export function inert(text: string): string {
  return text
    .replace(CONTROL, (character) =>
      character === "\t" ? " " : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    )
    .replace(/##(?=(vso)?\[)/g, "#\\#")
    .replace(/^(\s*):(?=:)/, "$1\\:");
}
