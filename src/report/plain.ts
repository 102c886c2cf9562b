// The wording that the formats without code frames share.
import { groupBy } from "../util/collections.ts";
import { count, listOf } from "../util/wording.ts";
import type { Finding, Summary } from "../model/report.ts";
import { hasTooMuchUnseen } from "./format.ts";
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

/** The last line of a report, such as "2 errors, 1 warning; 14 workloads checked, 3 parts unseen". */
export function verdict(summary: Summary): string {
  const { workloads = 0, unseen = [], maxUnseen } = summary.coverage ?? {};
  const limit = hasTooMuchUnseen(summary) ? `, more than the ${maxUnseen ?? 0} allowed` : "";
  return `${tally(summary)}; ${count(workloads, "workload")} checked, ${count(unseen.length, "part")} unseen${limit}`;
}

const REMOTE_ADVICE = "--allow-remote or --source would show";

/** What would show the parts of each cause, where one flag does. */
const UNSEEN_ADVICE = new Map([
  ["remote-chart", REMOTE_ADVICE],
  ["remote-base", REMOTE_ADVICE],
  ["remote-source", REMOTE_ADVICE],
  ["unfetched-dependency", REMOTE_ADVICE],
]);

/** The unseen parts, a line for each cause. */
export function unseenLines({ coverage }: Summary, most = 3): string[] {
  return [...groupBy(coverage?.unseen ?? [], ({ cause }) => cause)].map(([cause, parts]) => {
    const advice = UNSEEN_ADVICE.get(cause);
    const names = listOf(
      parts.map(({ name }) => name),
      most,
    );
    return `${names} (${cause}${advice === undefined ? "" : `; ${advice} ${parts.length > 1 ? "them" : "it"}`})`;
  });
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
