import type { Field } from "../kube/resource.ts";

/** An annotation, a comment or a config entry that hides findings of one rule. */
export interface Suppression {
  readonly form: "annotation" | "comment" | "entry";
  readonly rule: string;
  /** Empty if none was given, and then it hides nothing. */
  readonly reason: string;
  readonly at: Field;
}

export interface SuppressionComment extends Suppression {
  /** The line whose findings it hides. */
  readonly line: number;
}

/** By the file that they are in, as it is shown. */
export type SuppressionComments = ReadonlyMap<string, readonly SuppressionComment[]>;
