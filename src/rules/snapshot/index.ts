import type { Rule } from "../rule.ts";

export const snapshotRules: readonly Rule[] = [];
