import type { Rule } from "../rule.ts";

export const unusedSuppression: Rule = {
  id: "unused-suppression",
  severity: "warning",
  admission: "skip",
  baseline: { needsNoCause: true, spansClusters: true },
  firesOccasionally: true,
  summary: "A suppression hides nothing, names no rule or gives no reason.",
  description:
    "An annotation, comment or config entry that outlives its finding would hide the next real fault in that " +
    "place, so remove it. One with no reason has no effect until it is given one.",
  // It depends on what every other rule finds in every cluster, so findings/suppress/ reports it.
  check: () => [],
};
