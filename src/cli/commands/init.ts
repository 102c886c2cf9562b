import type { Command } from "commander";
import { printResult, showProgress } from "../output.ts";

export function addInit(program: Command): void {
  program
    .command("init")
    .description("look at the repository and write a commented .k8s-placement-lint.yaml")
    .argument("[paths...]", "what the config's paths should be (default: the working directory)")
    .option("--accept-external", "list today's unresolved objects under external, not only offer them")
    .action(async (paths: string[], { acceptExternal = false }: { acceptExternal?: boolean }) => {
      const { init } = await import("../../init/index.ts");
      printResult(await init({ cwd: process.cwd(), paths, acceptExternal, onProgress: showProgress }));
    });
}
