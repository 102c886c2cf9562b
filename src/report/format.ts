import type { Report, Severity } from "../model/report.ts";

export interface RuleInfo {
  readonly id: string;
  readonly severity: Severity;
  readonly summary: string;
  readonly description: string;
}

export interface FormatOptions {
  readonly color?: boolean;
  /** Nothing is grouped or cut short. */
  readonly verbose?: boolean;
  readonly rules: readonly RuleInfo[];
}

export type Format = (report: Report, options: FormatOptions) => string;
