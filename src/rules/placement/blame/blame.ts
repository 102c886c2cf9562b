import type { Field } from "../../../kube/resource.ts";
import type { Problem } from "../../../model/problem.ts";
import type { Rejection } from "../../../scheduler/filters/filter.ts";
import type { Host } from "../../../scheduler/host.ts";
import type { Verdict } from "../../../scheduler/judge.ts";
import type { Pod } from "../../../scheduler/pod.ts";
import type { World } from "../../../scheduler/world.ts";

/** The workload's field at fault, and the smallest change that would fit. */
export type Blame = Pick<Problem, "at" | "help" | "related" | "target" | "waitsFor"> & { readonly label: string };

export interface Miss {
  readonly pod: Pod;
  readonly world: World;
  /** The host that comes nearest. */
  readonly host: Host;
  readonly verdicts: readonly Verdict[];
  /** The hosts that have the same fault and no other. */
  readonly alike: readonly Host[];
}

export type Of<Kind extends Rejection["kind"]> = Extract<Rejection, { kind: Kind }>;

/** A related position, if the field is written in the input: a snapshot's lines help nobody. */
export function seeAlso(at: Field | undefined, message: string): NonNullable<Problem["related"]> {
  return at && at.origin.file !== "" && at.resource?.source !== "snapshot" ? [{ at, message }] : [];
}
