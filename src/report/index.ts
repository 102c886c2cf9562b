import type { Format } from "./format.ts";
import { json } from "./json.ts";
import { pretty } from "./pretty.ts";

export const FORMATS = { pretty, json } satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS;
