// The fold stage: one cause gives one finding.
import type { WeighedProblem } from "../evidence/index.ts";
import { foldConsequences } from "./consequences.ts";
import { groupSharedFaults, type ProblemGroup } from "./shared-faults.ts";
import { foldWarnings } from "./warnings.ts";

export type { ProblemGroup };

export function fold(problems: readonly WeighedProblem[]): ProblemGroup[] {
  return foldWarnings(groupSharedFaults(foldConsequences(problems)));
}

/** Counts hidden problems for the summary. A fault that several roots share counts once. */
export function countFaults(problems: readonly WeighedProblem[]): number {
  return groupSharedFaults(problems).length;
}
