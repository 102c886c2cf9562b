import type { Report } from "./model/report.ts";
import type { WhyOptions } from "./why/index.ts";

export { explain, type ExplainOptions } from "./explain.ts";
export { lint } from "./lint.ts";
export type { WhyOptions } from "./why/index.ts";
export { type ApplierChoice, type InputOptions, type LintOptions, UsageError } from "./model/options.ts";
export type * from "./model/report.ts";
export type * from "./model/explanation.ts";

/** Explains what does not start in a live cluster. Rejects with a UsageError if the run itself is wrong. */
export async function why(options?: WhyOptions): Promise<Report> {
  // Loaded on first use, so that a lint starts sooner.
  return (await import("./why/index.ts")).why(options);
}
