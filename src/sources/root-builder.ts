import type { Root } from "../model/root.ts";

/** A root while discovery is under way. */
export type Draft = { -readonly [Key in keyof Root as Exclude<Key, "parent">]: Root[Key] } & {
  parent?: Draft;
  /** The files and directories that it is made from, which are not to be linted on their own. */
  readonly uses?: readonly string[];
  /** The directories that its application names. */
  readonly targets?: readonly string[];
  /** The repository that its application names, where that was found to be this one. */
  readonly repository?: string;
};
