#!/usr/bin/env node
import { CommanderError } from "commander";
import { UsageError } from "../model/options.ts";
import { printMessage } from "./output.ts";
import { createProgram } from "./program.ts";

const RUN_IS_WRONG = 2;

// A reader such as `head` may leave early; the exit status should still tell of the findings.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  printMessage(`error: cannot write the result: ${error.message}`);
  process.exitCode = RUN_IS_WRONG;
});

try {
  await createProgram().parseAsync();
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
