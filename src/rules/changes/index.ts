import type { Rule } from "../rule.ts";

export const changeRules: readonly Rule[] = [];
