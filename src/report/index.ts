import type { Format } from "./format.ts";
import { json } from "./json.ts";
import { pretty } from "./pretty.ts";

/** The rarer formats are loaded only when asked for. */
export const FORMATS = {
  pretty: () => Promise.resolve(pretty),
  json: () => Promise.resolve(json),
  sarif: async () => (await import("./sarif.ts")).sarif,
  github: async () => (await import("./github.ts")).github,
  junit: async () => (await import("./junit.ts")).junit,
  gitlab: async () => (await import("./gitlab.ts")).gitlab,
  markdown: async () => (await import("./markdown.ts")).markdown,
} satisfies Record<string, () => Promise<Format>>;

export type FormatName = keyof typeof FORMATS;

/** Formats whose readers look files up in the repository, wherever the linter was run. */
export const NAMES_REPOSITORY_PATHS: readonly FormatName[] = ["sarif", "github", "gitlab"];
