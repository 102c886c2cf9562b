import { admissionRules } from "./admission/index.ts";
import { changeRules } from "./changes/index.ts";
import { inputRules } from "./input/index.ts";
import { orderRules } from "./order/index.ts";
import { placementRules } from "./placement/index.ts";
import { referenceRules } from "./references/index.ts";
import type { Rule } from "./rule.ts";
import { snapshotRules } from "./snapshot/index.ts";
import { validationRules } from "./validation/index.ts";

export const RULES: readonly Rule[] = [
  ...inputRules,
  ...validationRules,
  ...referenceRules,
  ...orderRules,
  ...placementRules,
  ...admissionRules,
  ...changeRules,
  ...snapshotRules,
];

export const RULE_IDS: readonly string[] = RULES.map((rule) => rule.id);
