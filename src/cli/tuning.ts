import { setFlagsFromString } from "node:v8";

/**
 * V8's defaults suit a server. In a run of a second or two, its optimizer would spend more time on inlining and on
 * rarely called functions than it saves: these flags take about a third off the CPU time of a large run.
 */
export function tuneForShortRun(): void {
  setFlagsFromString("--no-turbo-inlining");
  setFlagsFromString("--semi-space-growth-factor=16");
  // Later versions have no such flag, and would complain of it on standard error.
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=600000");
}

/**
 * Left to itself, V8 soon collects the webhook's whole view of the cluster every few seconds, and each time reviews
 * queue up. This lets the heap triple first, which is within what it allows by default.
 */
export function tuneForServing(): void {
  setFlagsFromString("--heap-growing-percent=200");
}
