import type { Report, Severity, Summary } from "../model/report.ts";

export interface RuleInfo {
  readonly id: string;
  readonly severity: Severity;
  readonly summary: string;
  readonly description: string;
}

export const FAIL_LEVELS = ["error", "warning", "never"] as const;

export type FailLevel = (typeof FAIL_LEVELS)[number];

export function fails(severity: Severity, level: FailLevel): boolean {
  return level !== "never" && (severity === "error" || severity === level);
}

export function hasTooMuchUnseen({ coverage }: Summary): boolean {
  return !!coverage && coverage.unseen.length > (coverage.maxUnseen ?? Infinity);
}

/** Whether the run ends with status 1. */
export function failsRun({ findings, summary }: Report, level: FailLevel): boolean {
  return findings.some(({ severity }) => fails(severity, level)) || hasTooMuchUnseen(summary);
}

export interface FormatOptions {
  readonly failOn?: FailLevel;
  readonly color?: boolean;
  /** Nothing is grouped or cut short. */
  readonly verbose?: boolean;
  readonly rules: readonly RuleInfo[];
}

export type Format = (report: Report, options: FormatOptions) => string;
