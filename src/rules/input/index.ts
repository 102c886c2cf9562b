import { inputProblems, type Rule } from "../rule.ts";

const parseError: Rule = {
  id: "parse-error",
  severity: "error",
  admission: "skip",
  baseline: { needsNoCause: true },
  meansUnreadInput: true,
  summary: "A manifest is not YAML or JSON, or a render fails.",
  description:
    "kubectl stops reading a file at its first syntax error, and Kustomize and Helm send nothing when they fail. " +
    "The other files are still checked.",
  check: (cluster) => inputProblems(cluster, "parse-error"),
};

const unchecked: Rule = {
  id: "unchecked",
  severity: "warning",
  admission: "warn",
  baseline: { alwaysShown: true, needsNoCause: true },
  meansUnreadInput: true,
  summary: "Part of the input could not be examined.",
  description:
    "A renderer is not installed, a base is remote, a file is an unrendered template, or a pod's fate depends on " +
    "something that the linter does not model. The finding says which. --base never hides it.",
  check: (cluster) => inputProblems(cluster, "unchecked"),
};

const duplicateKey: Rule = {
  id: "duplicate-key",
  severity: "warning",
  admission: "skip",
  baseline: { needsNoCause: true, fileIsStillRead: true },
  summary: "A repeated key, or a forgotten ---, silently drops a value.",
  description:
    "kubectl keeps the last of two equal keys and says nothing. Two objects with no --- between them are one " +
    "mapping with repeated keys, so only the second is applied.",
  check: (cluster) => inputProblems(cluster, "duplicate-key"),
};

export const inputRules: readonly Rule[] = [parseError, unchecked, duplicateKey];
