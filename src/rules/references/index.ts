import type { Rule } from "../rule.ts";
import { danglingReference } from "./dangling/index.ts";
import { missingCrd } from "./missing-crd.ts";
import { missingKey } from "./missing-key.ts";
import { missingNamespace } from "./missing-namespace.ts";
import { missingObjectRules } from "./missing-object.ts";
import { missingStorageClass } from "./missing-storage-class.ts";

export const referenceRules: readonly Rule[] = [
  ...missingObjectRules,
  missingKey,
  missingNamespace,
  missingStorageClass,
  missingCrd,
  danglingReference,
];
