import type { Command } from "commander";

export function addSnapshot(program: Command): void {
  program.command("snapshot", { hidden: true });
}
