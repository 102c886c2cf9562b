import { dirname } from "node:path";
import { unique } from "../../util/collections.ts";
import type { Root } from "../../model/root.ts";
import type { LoadContext } from "../context.ts";
import { type Configuration, Configurations } from "./configuration.ts";
import { hclParser } from "./hcl/grammar.ts";
import { readPlan } from "./plan.ts";
import { type Applied, rootsOf } from "./root.ts";
import { evaluateRoot } from "./root-module.ts";

interface TerraformInput {
  /** Every `.tf` and `.tofu` file of one apply. Local modules among them are not roots. */
  readonly files: readonly string[];
  /** Files that hold the output of `show -json`. */
  readonly plans: readonly string[];
  readonly sequence: number;
}

export interface TerraformOutput {
  readonly roots: readonly Root[];
  /** Absolute paths of files that `file()` or `templatefile()` read, which are not to be linted on their own. */
  readonly consumed: ReadonlySet<string>;
}

export async function loadTerraform(
  { files, plans, sequence }: TerraformInput,
  context: LoadContext,
): Promise<TerraformOutput> {
  const consumed = new Set<string>();
  const applied: Applied[] = [];
  if (files.length > 0) {
    const configurations = new Configurations(await hclParser(), context);
    for (const root of rootModules(files, configurations)) applied.push(evaluateRoot(root, configurations, consumed));
  }
  for (const plan of plans) applied.push(readPlan(plan, context));
  const roots: Root[] = [];
  for (const one of applied) roots.push(...(await rootsOf(one, sequence)));
  return { roots, consumed };
}

/** The directories that no other calls as a module. Of some that only call each other, the first. */
function rootModules(files: readonly string[], configurations: Configurations): Configuration[] {
  const all = unique(files.map((file) => configurations.of(dirname(file))));
  const calledBy = (caller: Configuration): Configuration[] =>
    [...caller.blocks.values()].flatMap((block) => {
      const directory = block.type === "module" ? configurations.directoryOf(block, caller) : undefined;
      return directory !== undefined && configurations.context.workspace.contains(directory)
        ? configurations.of(directory)
        : [];
    });
  const called = new Set(all.flatMap(calledBy));
  const reached = new Set<Configuration>();
  return [...all.filter((one) => !called.has(one)), ...all.filter((one) => called.has(one))].filter((candidate) => {
    if (reached.has(candidate)) return false;
    const below = new Set([candidate]);
    for (const one of below) for (const callee of calledBy(one)) below.add(callee);
    for (const one of below) reached.add(one);
    return true;
  });
}
