export { explain, type ExplainOptions } from "./explain.ts";
export { lint } from "./lint.ts";
export { why, type WhyOptions } from "./why/index.ts";
export { type ApplierChoice, type InputOptions, type LintOptions, UsageError } from "./model/options.ts";
export type * from "./model/report.ts";
export type * from "./model/explanation.ts";
