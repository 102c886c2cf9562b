import { randomUUID } from "node:crypto";
import { info } from "@actions/core";
import { count } from "../src/util/wording.ts";
import type { Finding } from "../src/model/report.ts";
import { annotation } from "../src/report/github.ts";

/** The runner drops a step's annotations beyond this many of a severity. */
const MOST_ANNOTATIONS = 10;

/** The runner obeys commands in plain log lines too, unless told to stop. */
export function logVerbatim(text: string): void {
  const token = randomUUID();
  info(`::stop-commands::${token}\n${text.trimEnd()}\n::${token}::`);
}

/** Findings come worst first. `warningsUsed` counts the step's other warnings. */
export function annotate(findings: readonly Finding[], warningsUsed: number): void {
  const used = { error: 0, warning: warningsUsed, note: 0 };
  const inOrder = (finding: Finding): number => Number(finding.severity !== "error" && finding.heals === true);
  const shown = new Set(
    findings.toSorted((a, b) => inOrder(a) - inOrder(b)).filter(({ severity }) => used[severity]++ < MOST_ANNOTATIONS),
  );
  for (const finding of findings) if (shown.has(finding)) info(annotation(finding));
  const rest = findings.length - shown.size;
  if (rest > 0) info(`GitHub's limit leaves ${count(rest, "finding")} with no annotation: see the job summary.`);
}
