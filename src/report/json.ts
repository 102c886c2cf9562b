/** JSON leaves C1 controls and `##[command]` as they are; escaped, they parse the same and are inert in a log. */
export function json(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value, undefined, 2).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]|#(?=#(vso)?\[)/g, escape)}\n`;
}
