import { type Command, Option } from "commander";
import { lint } from "../../lint.ts";
import { FORMATS, type FormatName } from "../../report/index.ts";
import { RULES } from "../../rules/index.ts";
import { type InputFlags, inputOptions, withInputFlags } from "../input-flags.ts";
import { printResult, useColor } from "../output.ts";

interface LintFlags extends InputFlags {
  readonly format: FormatName;
  readonly failOn: "error" | "warning" | "never";
  readonly base?: string;
  readonly verbose?: boolean;
}

export function addLint(program: Command): void {
  withInputFlags(program)
    .option("--base <ref>", "report only what is new against this git revision")
    .addOption(new Option("--format <name>", "how to print the report").choices(Object.keys(FORMATS)).default("pretty"))
    .addOption(
      new Option("--fail-on <level>", "when to exit with 1").choices(["error", "warning", "never"]).default("error"),
    )
    .option("--verbose", "show every finding and skipped file in full")
    .action(async (paths: string[], { format, failOn, base, verbose, ...flags }: LintFlags) => {
      const report = await lint({ ...inputOptions(paths, flags), base });
      printResult(FORMATS[format](report, { color: useColor(), verbose, rules: RULES }));
      const { errors, warnings } = report.summary;
      process.exitCode = { error: errors, warning: errors + warnings, never: 0 }[failOn] > 0 ? 1 : 0;
    });
}
