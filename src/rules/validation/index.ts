import type { Rule } from "../rule.ts";
import { duplicateResource } from "./duplicate-resource.ts";
import { invalidManifest } from "./invalid-manifest.ts";
import { removedApi } from "./removed-api.ts";
import { unknownField } from "./unknown-field.ts";

export const validationRules: readonly Rule[] = [invalidManifest, unknownField, removedApi, duplicateResource];
