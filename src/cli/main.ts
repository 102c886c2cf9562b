#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { VERSION } from "../model/version.ts";
import { UsageError } from "../model/options.ts";
import { addExplain } from "./commands/explain.ts";
import { addInit } from "./commands/init.ts";
import { addLint } from "./commands/lint.ts";
import { addRules } from "./commands/rules.ts";
import { addServe } from "./commands/serve.ts";
import { addSnapshot } from "./commands/snapshot.ts";
import { addWhy } from "./commands/why.ts";
import { printMessage } from "./output.ts";

const RUN_IS_WRONG = 2;

// A reader such as `head` may leave early; the exit status should still tell of the findings.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  printMessage(`error: cannot write the result: ${error.message}`);
  process.exitCode = RUN_IS_WRONG;
});

const program = new Command("k8s-placement-lint")
  .description("Will these pods start? Checks references, apply order and placement before you merge.")
  .version(VERSION)
  .enablePositionalOptions()
  .exitOverride()
  .addHelpText("after", "\nExit status: 0 nothing at or above --fail-on, 1 findings, 2 the run itself is wrong.");
for (const add of [addLint, addWhy, addExplain, addSnapshot, addServe, addInit, addRules]) add(program);

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : RUN_IS_WRONG;
  if (error instanceof UsageError) printMessage(error.message.replace(/^/gm, "error: "));
  else if (!(error instanceof CommanderError)) printMessage(internalError(error));
}

function internalError(error: unknown): string {
  if (error instanceof Error && process.env.K8S_PLACEMENT_LINT_DEBUG) return error.stack ?? error.message;
  const cause = error instanceof Error ? error.message : String(error);
  return `error: k8s-placement-lint failed: ${cause}\nThis is a bug. Please report it with the output of K8S_PLACEMENT_LINT_DEBUG=1.`;
}
