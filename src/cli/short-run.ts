import { setFlagsFromString } from "node:v8";

/**
 * V8's defaults suit a server. In a run of a second or two, its optimizer would spend more time on inlining and on
 * lukewarm functions than it saves: these flags take about a third off the CPU time of a large run.
 */
export function tuneForShortRun(): void {
  setFlagsFromString("--no-turbo-inlining");
  setFlagsFromString("--semi-space-growth-factor=16");
  // Later versions have no such flag, and would complain of it on standard error.
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=600000");
}
