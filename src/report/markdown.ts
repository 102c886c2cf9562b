// For a job summary or a pull request comment.
import { groupBy } from "../util/collections.ts";
import { count, listOf } from "../util/wording.ts";
import type { Finding, Report, SourcePosition } from "../model/report.ts";
import { type FormatOptions, hasTooMuchUnseen } from "./format.ts";
import { code, folded, preformatted, text } from "./markup.ts";
import { headline, leftOut, shortened, tally, unseenLines, verdict } from "./plain.ts";
import { inert } from "./terminal.ts";

const ICONS = { error: "❌", warning: "⚠️", note: "💡" };
const SHOWN_IN_FULL = 20;
const MOST_LIST_ITEMS = 30;
const LONGEST_LINE = 500;

export interface MarkdownOptions extends Pick<FormatOptions, "verbose"> {
  /** Markdown to put under the title. */
  readonly notices?: readonly string[];
  /** Markdown to put after the findings. */
  readonly sections?: readonly string[];
  /** The least severe findings are dropped to stay within this size. */
  readonly mostBytes?: number;
  /** The address of a line, if it has one. */
  readonly linkTo?: (position: SourcePosition) => string | undefined;
}

export function markdown(report: Report, options: MarkdownOptions): string {
  const { verbose = false, notices = [], sections = [], mostBytes = Infinity } = options;
  const [head, tail] = [
    [...title(report), ...notices],
    [...sections, coverage(report), `**${verdict(report.summary)}**`],
  ];
  let room = mostBytes - Buffer.byteLength([...head, ...tail].join("\n\n")) - 1000;
  const fits = (block: string): boolean => (room -= Buffer.byteLength(block) + 2) >= 0;

  const urgent = report.findings.filter(({ heals, severity }) => !heals || severity === "error");
  const inFull = new Set(verbose ? report.findings : urgent.slice(0, SHOWN_IN_FULL));
  const blocks = [...inFull].map((finding) => findingBlock(finding, options)).filter(fits);
  const lines = report.findings
    .filter((finding) => !inFull.has(finding))
    .map((finding) => `- ${titleOf(finding)} (${placeOf(finding, options)})`)
    .filter(fits);
  const dropped = report.findings.length - blocks.length - lines.length;
  return `${[
    ...head,
    ...blocks,
    ...(lines.length > 0 ? [folded(count(lines.length, "more finding"), [lines.join("\n")])] : []),
    ...(dropped > 0 ? [`${count(dropped, "finding")} did not fit here; the log has them all.`] : []),
    ...tail,
  ].join("\n\n")}\n`;
}

function title({ summary }: Report): string[] {
  const { errors, warnings, notes, resources, files, base } = summary;
  const icon =
    errors > 0 || hasTooMuchUnseen(summary) ? ICONS.error : warnings > 0 || resources === 0 ? ICONS.warning : "✅";
  const isClean = errors + warnings + notes === 0;
  const clean = resources === 0 ? "no Kubernetes object was found" : base ? "nothing new" : "no findings";
  const hidden = leftOut(summary);
  return [
    `## ${icon} k8s-placement-lint: ${isClean ? clean : `${tally(summary)}${base ? " from this change" : ""}`}`,
    `Read ${count(resources, "resource")} from ${count(files, "file")}.` +
      (hidden.length > 0 ? ` Not shown: ${text(hidden.join("; "))}.` : ""),
  ];
}

const prose = (value: string): string => text(shortened(value, LONGEST_LINE));

function titleOf(finding: Finding): string {
  return `${ICONS[finding.severity]} ${prose(headline(finding))}`;
}

function placeOf(position: SourcePosition & { removed?: true }, { linkTo }: MarkdownOptions): string {
  const place = code(`${position.file}:${position.line}`);
  const address = position.removed ? undefined : linkTo?.(position);
  return address === undefined ? place : `[${place}](${address})`;
}

function findingBlock(finding: Finding, options: MarkdownOptions): string {
  const { severity, rule, label, related = [], details = [], roots, kubernetes, help } = finding;
  const [advice = "", ...snippet] = help.split("\n");
  const facts = [
    ...details.map(prose),
    ...(roots ? [`In ${listOf(roots.map(code), 6)}`] : []),
    ...(kubernetes === undefined ? [] : [`Kubernetes would say: ${code(kubernetes)}`]),
  ];
  return [
    `#### ${titleOf(finding)}`,
    `${severity} ${code(rule)} at ${placeOf(finding, options)}`,
    ...frame(finding, label),
    ...related.flatMap((position) => [`${placeOf(position, options)}: ${prose(position.message)}`, ...frame(position)]),
    ...(facts.length > 0 ? [bullets(facts)] : []),
    `**Fix:** ${text(advice)}`,
    ...(snippet.length > 0 ? [preformatted(snippet)] : []),
  ].join("\n\n");
}

function frame({ excerpt, column, endColumn = column + 1 }: SourcePosition, label?: string): string[] {
  if (excerpt === undefined) return label === undefined ? [] : [prose(label)];
  const start = Math.min(excerpt.search(/\S|$/), column - 1);
  const [indent = 0, end = 0] = [column, endColumn].map((to) => inert(excerpt.slice(start, to - 1)).length);
  const marks = `${" ".repeat(indent)}${"^".repeat(Math.max(1, end - indent))}`;
  return [preformatted([excerpt.slice(start), ...(label === undefined ? [] : [`${marks} ${label}`])])];
}

function bullets(items: readonly string[]): string {
  const rest = items.length - MOST_LIST_ITEMS;
  const shown = [...items.slice(0, MOST_LIST_ITEMS), ...(rest > 0 ? [`and ${rest} more`] : [])];
  return shown.map((item) => `- ${item}`).join("\n");
}

/** What was not checked stays in sight; the rest is folded away. */
function coverage({ summary, skipped }: Report): string {
  const { clusters, checked } = summary;
  const notChecked = [...unseenLines(summary), ...summary.notChecked];
  const applied = clusters.map(({ name, roots }, i) => {
    const names = roots.map((root) => `${code(root.name)} (${root.applier})`);
    return `Cluster ${name === undefined ? i + 1 : code(name)}: ${listOf(names, 8)}`;
  });
  const passedOver = [...groupBy(skipped, ({ reason }) => reason)].map(
    ([reason, entries]) => `Skipped ${listOf(entries.map(({ file }) => code(file)))}: ${prose(reason)}`,
  );
  return [
    ...(notChecked.length > 0 ? ["**Not checked**", bullets(notChecked.map(prose))] : []),
    folded("What was checked", [
      bullets([...(checked.length > 0 ? [prose(`Checked: ${checked.join(", ")}`)] : []), ...applied, ...passedOver]),
    ]),
  ].join("\n\n");
}
