// Groups the problems that are one fault seen from several roots, such as a fault of a base in each of its overlays.
import { keyOf } from "../../kube/identity.ts";
import { groupBy } from "../../util/collections.ts";
import type { WeighedProblem } from "../evidence/index.ts";
import { locationOf, rootNameOf } from "../locate.ts";

/** The problems that become one finding, which takes its wording from the first. */
export type ProblemGroup = [WeighedProblem, ...WeighedProblem[]];

/**
 * Overlays rename what they take from a base, so a shared fault is known by its position. Two problems at one
 * position in the same root are different faults, and stay apart.
 */
export function groupSharedFaults(problems: readonly WeighedProblem[]): ProblemGroup[] {
  return [...groupBy(problems, positionOf).values()].flatMap((here) => {
    if (here.length === 1) return [here];
    const groups: ProblemGroup[] = [];
    const nextFree = new Map<unknown, number>();
    for (const equal of groupBy(here, statementOf).values()) {
      const roots = equal.map((weighed) => rootNameOf(weighed) ?? weighed.cluster);
      const index = Math.max(...roots.map((root) => nextFree.get(root) ?? 0));
      for (const root of roots) nextFree.set(root, index + 1);
      if (groups[index]) groups[index].push(...equal);
      else groups[index] = equal;
    }
    return groups;
  });
}

/** Problems that say the very same of the same object go into one group. The message is only compared whole. */
function statementOf({ problem: { at, message } }: WeighedProblem): string {
  return `${at.resource ? keyOf(at.resource) : ""} ${message}`;
}

function positionOf({ rule, severity, cluster, problem: { at, key, target } }: WeighedProblem): string {
  const { file, line, column, excerpt = "" } = locationOf(at);
  // A literal name is one name, whatever overlays add to it. An expression may give each root another name.
  const name = /\{\{|\$\{|\b(var|local|each)\./.test(excerpt) ? target?.name : undefined;
  return [cluster.settings.name, rule, severity, file, line, column, at.resource?.kind, key, name].join("\n");
}
