// The wording that the formats without code frames share.
import { count, listOf } from "../util/wording.ts";
import type { Finding, Summary } from "../model/report.ts";
import { inert } from "./terminal.ts";

export function headline({ cluster, message }: Finding): string {
  return cluster === undefined ? message : `[${cluster}] ${message}`;
}

/** Everything in a finding except its position, as lines with no control characters. */
export function plainLines(finding: Finding): string[] {
  const { label, related = [], details = [], roots, kubernetes, help } = finding;
  const [advice = "", ...snippet] = help.split("\n");
  return [
    headline(finding),
    ...(label === undefined || finding.message.includes(label) ? [] : [label]),
    ...related.map(({ file, line, message }) => `${file}:${line}: ${message}`),
    ...details,
    ...(roots ? [`in: ${listOf(roots, 6)}`] : []),
    ...(kubernetes === undefined ? [] : [`kubernetes: ${kubernetes}`]),
    `help: ${advice}`,
    ...snippet,
  ].map(inert);
}

/** For example, "2 errors, 1 warning". */
export function tally({ errors, warnings, notes }: Summary): string {
  return [count(errors, "error"), count(warnings, "warning"), ...(notes > 0 ? [count(notes, "note")] : [])].join(", ");
}

/** What was found and is not shown, a phrase for each reason. */
export function leftOut({ base, suppressed }: Summary): string[] {
  const against = base && `${base.ref}${base.commit === undefined ? "" : ` (${base.commit.slice(0, 7)})`}`;
  return [
    ...(base ? [`${count(base.existing, "finding")} that ${against ?? ""} already has`] : []),
    ...(suppressed > 0 ? [count(suppressed, "suppressed finding")] : []),
  ];
}

/** Cuts text to at most `most` code units, and never in the middle of a character. */
export function shortened(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The round trip through bytes replaces a lone surrogate, on which encoding would throw. */
export function pathAsUri(file: string): string {
  const segments = Buffer.from(file).toString().split("/").map(encodeURIComponent);
  return segments.join("/").replaceAll("(", "%28").replaceAll(")", "%29");
}
