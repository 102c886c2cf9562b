// Scalars as kubectl resolves them, which is neither YAML 1.1 nor 1.2.
import { FAILSAFE_SCHEMA, Type } from "js-yaml";

const WORDS = new Map<string, boolean | number | null>();
for (const word of "y Y yes Yes YES true True TRUE on On ON".split(" ")) WORDS.set(word, true);
for (const word of "n N no No NO false False FALSE off Off OFF".split(" ")) WORDS.set(word, false);
for (const word of "~ null Null NULL".split(" ")) WORDS.set(word, null);

const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[oO]?[0-7]+|0[bB][01]+)$/;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;

/** The value of an unquoted scalar; undefined if it stays a string. */
export function resolvePlain(text: string | null): boolean | number | null | undefined {
  if (text === null) return null;
  const first = text.charCodeAt(0);
  const startsLikeNumber = first >= 0x2b && first <= 0x39;
  if (!startsLikeNumber) return text.length <= 5 ? WORDS.get(text) : undefined;
  const digits = text.replaceAll("_", "");
  const [, sign, integer] = INTEGER.exec(digits) ?? [];
  if (integer !== undefined) return (sign === "-" ? -1 : 1) * Number(integer.replace(/^0(?=\d)/, "0o"));
  const number = DECIMAL.test(digits) ? Number(digits) : NaN;
  return Number.isFinite(number) ? number : undefined;
}

const standard = (name: string): string => `tag:yaml.org,2002:${name}`;

const plain = new Type("!plain", {
  kind: "scalar",
  resolve: (text: string | null) => resolvePlain(text) !== undefined,
  construct: resolvePlain,
});
const merge = new Type(standard("merge"), { kind: "scalar", resolve: (text: string) => text === "<<" });
const typed = ["int", "float", "bool", "null"].map(
  (name) => new Type(standard(name), { kind: "scalar", construct: (text: string) => resolvePlain(text) ?? null }),
);
const binary = new Type(standard("binary"), {
  kind: "scalar",
  construct: (text: string | null) => Buffer.from(text ?? "", "base64").toString(),
});
// kubectl ignores a tag that it does not know.
const others = (["scalar", "sequence", "mapping"] as const).map(
  (kind) => new Type("", { kind, multi: true, construct: (value: unknown) => value ?? "" }),
);

export const KUBECTL_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [plain, merge],
  explicit: [...typed, binary, ...others],
});
