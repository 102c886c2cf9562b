// Findings as kubectl shows them. There is no file, so a field's path stands for its line.
import { load } from "js-yaml";
import type { Detection } from "../findings/check.ts";
import { formatPath, isObject } from "../util/json.ts";
import { count } from "../util/wording.ts";
import { inert } from "../report/terminal.ts";

/** Past 4096 characters in all, the API server cuts every warning short. The rest is left to other sources. */
const ALL_WARNINGS = 3500;
const ONE_WARNING = 900;

/** The API server drops a warning that holds a line break or another control character. */
export function warningOf(text: string): string {
  const line = `k8s-placement-lint: ${inert(text.replace(/\s+/g, " "))}`;
  return line.length > ONE_WARNING ? `${line.slice(0, ONE_WARNING - 1)}…` : line;
}

/** Errors first, as many as fit. */
export function warningsOf(detections: readonly Detection[]): string[] {
  const ordered = detections.toSorted((a, b) => Number(b.severity === "error") - Number(a.severity === "error"));
  const warnings: string[] = [];
  let room = ALL_WARNINGS;
  for (const detection of ordered) {
    const { label, details = [], help } = detection.problem;
    const cause = label ?? details[0];
    const warning = warningOf(`${headline(detection)}; ${placeOf(detection, cause)}; help: ${inOneLine(help)}`);
    if ((room -= warning.length) < 0) break;
    warnings.push(warning);
  }
  const left = ordered.length - warnings.length;
  return left > 0 ? [...warnings, warningOf(`${count(left, "more finding")}; lint the manifest to see all`)] : warnings;
}

export function denialOf(detections: readonly Detection[]): string {
  const lines = detections.flatMap((detection) => {
    const { label, details = [], help } = detection.problem;
    const body = [placeOf(detection, label), ...details, ...`help: ${help}`.split("\n")];
    return [headline(detection), ...body.map((line) => `  ${line}`)];
  });
  return lines.map(inert).join("\n");
}

function headline({ severity, rule, problem }: Detection): string {
  return `${severity}[${rule}]: ${problem.message}`;
}

function placeOf({ problem: { at } }: Detection, cause: string | undefined): string {
  return `at ${formatPath(at.path) || "the top level"}${cause === undefined ? "" : `: ${cause}`}`;
}

/** A YAML snippet becomes JSON, which can still be pasted. */
function inOneLine(help: string): string {
  const [prose = "", ...snippet] = help.split("\n");
  try {
    const value = snippet.length > 1 ? load(snippet.join("\n")) : undefined;
    if (isObject(value) || Array.isArray(value)) return `${prose} ${JSON.stringify(value)}`;
  } catch {
    // Commands, or a fragment: their lines are joined as they are.
  }
  return `${prose} ${snippet.join("; ")}`.trimEnd();
}
