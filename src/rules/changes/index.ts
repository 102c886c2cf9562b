import type { Rule } from "../rule.ts";
import { staleConfig } from "./stale-config.ts";
import { unusedSuppression } from "./unused-suppression.ts";

export const changeRules: readonly Rule[] = [staleConfig, unusedSuppression];
