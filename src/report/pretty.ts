import { groupBy } from "../util/collections.ts";
import { count, listOf } from "../util/wording.ts";
import type { Finding, Report, Severity, SourcePosition } from "../model/report.ts";
import { type FormatOptions, hasTooMuchUnseen } from "./format.ts";
import { headline, leftOut, unseenLines, verdict } from "./plain.ts";
import { inert, type Paint, painter, type Style } from "./terminal.ts";

const COLORS: Record<Severity, Style> = { error: "red", warning: "yellow", note: "cyan" };
const SHOWN_WHEN_GROUPED = 5;

export function pretty(report: Report, { color = false, verbose = false }: FormatOptions): string {
  const paint = painter(color);
  const healing = report.findings.filter((finding) => finding.heals && finding.severity !== "error");
  const grouped = new Set(verbose || healing.length < 2 ? [] : healing);
  const blocks = [
    ...report.findings.filter((finding) => !grouped.has(finding)).map((finding) => findingBlock(finding, paint)),
    ...[...groupBy(grouped, ({ rule }) => rule).values()].map((group) => healingBlock(group, paint)),
    summaryBlock(report, paint, verbose),
  ];
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

function heading({ severity, rule }: Finding, message: string, paint: Paint): string {
  return paint("bold", `${paint(COLORS[severity], `${severity}[${rule}]`)}: ${inert(message)}`);
}

const placeOf = ({ file, line, column }: SourcePosition): string => inert(`${file}:${line}:${column}`);

function findingBlock(finding: Finding, paint: Paint): string[] {
  const { related = [], details = [], kubernetes, roots } = finding;
  const width = Math.max(2, ...[finding, ...related].map(({ line }) => String(line).length));
  const margin = " ".repeat(width);
  const bar = paint("blue", `${margin} |`);

  function frame(position: SourcePosition, label: string, style: Style, mark: string): string[] {
    const { excerpt, line, column, endColumn = column + 1 } = position;
    const place = `${margin}${paint("blue", "-->")} ${placeOf(position)}`;
    if (excerpt === undefined) return [label === "" ? place : `${place}: ${inert(label)}`];
    const [indent, end] = [column, endColumn].map((to) => inert(excerpt.slice(0, to - 1)).length) as [number, number];
    const marks = `${mark.repeat(Math.max(1, end - indent))} ${inert(label)}`.trimEnd();
    const number = paint("blue", `${String(line).padStart(width)} |`);
    return [place, bar, `${number} ${inert(excerpt)}`, `${bar} ${" ".repeat(indent)}${paint(style, marks)}`, bar];
  }

  const note = (text: string, title?: string): string =>
    `${margin} ${paint("blue", "=")} ${title === undefined ? "" : paint("bold", `${title}: `)}${inert(text)}`;
  const [advice = "", ...snippet] = finding.help.split("\n");
  return [
    heading(finding, headline(finding), paint),
    ...frame(finding, finding.label ?? "", COLORS[finding.severity], "^"),
    ...related.flatMap((position) => frame(position, position.message, "blue", "-")),
    ...details.map((detail) => note(detail)),
    ...(roots ? [note(listOf(roots, 6), "in")] : []),
    ...(kubernetes === undefined ? [] : [note(kubernetes, "kubernetes")]),
    note(advice, "help"),
    ...snippet.map((line) => `${margin}     ${paint("green", inert(line))}`),
  ];
}

function healingBlock(group: readonly [Finding, ...Finding[]], paint: Paint): string[] {
  const shown = group.slice(0, SHOWN_WHEN_GROUPED);
  const rest = group.length - shown.length;
  return [
    heading(
      group[0],
      `${count(group.length, "fault heals by itself", "faults heal by themselves")}, after a retry`,
      paint,
    ),
    ...shown.map((finding) => `  ${paint("blue", "-->")} ${placeOf(finding)}: ${inert(finding.message)}`),
    `   ${paint("blue", "=")} ${rest > 0 ? `and ${rest} more; ` : ""}--verbose shows each with its fix`,
  ];
}

function summaryBlock({ findings, summary, skipped }: Report, paint: Paint, verbose: boolean): string[] {
  const { files, resources, errors, warnings, clusters, checked, notChecked } = summary;
  const isEmpty = resources === 0 && findings.length === 0 && notChecked.length === 0;
  const most = verbose ? Infinity : 4;
  const row = (title: string, text: string): string => `  ${paint("dim", `${title}:`)} ${inert(text)}`;
  const style = errors > 0 || hasTooMuchUnseen(summary) ? "red" : warnings > 0 || resources === 0 ? "yellow" : "green";
  const groupings = clusters.map(({ name, roots }, i) => {
    const title = clusters.length > 1 || name !== undefined ? `cluster ${inert(name ?? String(i + 1))}` : "applied";
    return row(
      title,
      listOf(
        roots.map((root) => `${root.name} (${root.applier})`),
        most,
      ),
    );
  });
  const shownGroupings = verbose ? groupings : groupings.slice(0, 8);
  const hidden = groupings.length - shownGroupings.length;
  return [
    summary.live ? inert(summary.live.verdict) : `read ${count(resources, "resource")} from ${count(files, "file")}`,
    ...(summary.live ? [row("cluster", summary.live.source)] : []),
    ...(isEmpty && !summary.live ? [row("not checked", "anything: no Kubernetes object was found")] : shownGroupings),
    ...(hidden > 0 ? [`  and ${count(hidden, "more cluster")}; --verbose lists them`] : []),
    ...(resources > 0 && checked.length > 0 ? [row("checked", checked.join(", "))] : []),
    ...notChecked.map((text) => row("not checked", text)),
    ...unseenLines(summary, verbose ? Infinity : undefined).map((text) => row("unseen", text)),
    ...leftOut(summary).map((text) => row("not shown", text)),
    ...[...groupBy(skipped, ({ reason }) => reason)].map(([reason, entries]) =>
      row(
        "skipped",
        `${listOf(
          entries.map(({ file }) => file),
          most,
        )}: ${reason}`,
      ),
    ),
    paint("bold", paint(style, verdict(summary))),
  ];
}
