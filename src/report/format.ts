import type { Report, Severity } from "../model/report.ts";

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

export interface FormatOptions {
  readonly failOn?: FailLevel;
  readonly color?: boolean;
  /** Nothing is grouped or cut short. */
  readonly verbose?: boolean;
  readonly rules: readonly RuleInfo[];
}

export type Format = (report: Report, options: FormatOptions) => string;
