import fc from "fast-check";

const SLIPS = [
  ...[" ", "  ", "\t", "\n", "\n\n", "\r\n", ":", ": ", "-", "- ", "#", " #", ",", "'", '"', "[", "]", "{", "}"],
  ...[
    "|",
    ">",
    "|-",
    "&a ",
    "*a",
    "*",
    "&",
    "!",
    "!!str ",
    "? ",
    "%",
    "@",
    "`",
    "\\",
    "~",
    "<<: ",
    "é",
    "\n---\n",
    "\n...\n",
  ],
  ...["yes", "0", "1.", "-1", "0x", "e3", "_", "null", "[]", "{}", "${X}", "{{ x }}", "constructor", "__proto__"],
];

const onLine = (change) => (text, at) => {
  const lines = text.split("\n");
  const i = at % lines.length;
  return [...lines.slice(0, i), ...change(lines[i]), ...lines.slice(i + 1)].join("\n");
};

const EDITS = [
  (text, at, slip) => text.slice(0, at % text.length) + slip + text.slice(at % text.length),
  (text, at) => text.slice(0, at % text.length) + text.slice((at % text.length) + 1),
  (text, at, slip) => onLine((line) => [line.replace(/: .*/, () => `: ${slip}`)])(text, at),
  onLine(() => []),
  onLine((line) => [line, line]),
  onLine((line) => [`  ${line}`]),
  onLine((line) => [line.replace(/^ {1,2}/, "")]),
];

/** The text after up to three slips of the kind that an editor makes. */
export function mutated(text) {
  const edit = fc.tuple(fc.constantFrom(...EDITS), fc.noBias(fc.nat(1_000_000)), fc.constantFrom(...SLIPS));
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) => edits.reduce((now, [apply, at, slip]) => apply(now, at, slip), text));
}
