import type { Rule } from "../rule.ts";
import { staleSnapshot } from "./stale-snapshot.ts";

export const snapshotRules: readonly Rule[] = [staleSnapshot];
