// Pods that are on a node, and the indexes by which filters find them.
import type { PodSpec } from "../../kube/api.ts";
import { unique } from "../../util/collections.ts";
import { memoize } from "../../util/memoize.ts";
import { addAmounts, type Amounts } from "../../kube/requests.ts";
import type { ResourceOf } from "../../kube/resource.ts";
import { type Labels, requirementsOf } from "../../kube/selector.ts";
import type { Peer, PodTerm } from "./pod-terms.ts";
import type { Pod } from "./pod.ts";
import type { Volume } from "./claim-binding.ts";

export interface AssignedPod extends Peer {
  readonly name: string;
  /** The name of its host. */
  readonly nodeName: string;
  readonly spec: PodSpec;
  readonly requests: Amounts;
  /** For a pod that works out `requests` anew each time, a cheaper way to add them up. */
  addRequestsTo?(total: Map<string, number>): void;
  readonly antiAffinity: readonly PodTerm[];
  /** As `namespace/name`. */
  readonly claimKeys: readonly string[];
  /** Of a pod in the snapshot. */
  readonly resource?: ResourceOf<"Pod">;
  /** Of a pod that a simulation placed. */
  readonly pod?: Pod;
  /** The free volumes that its claims took, by claim. */
  readonly volumes?: ReadonlyMap<string, Volume>;
}

export function isTerminating({ resource }: AssignedPod): boolean {
  return resource?.body.metadata?.deletionTimestamp !== undefined;
}

/** The keys under which an index lists a resident. */
export type Index = (assignedPod: AssignedPod) => readonly string[];

const NO_KEYS: readonly string[] = [];

export const BY_NODE: Index = ({ nodeName }) => [nodeName];
export const BY_NAMESPACE: Index = ({ namespace }) => [namespace, ""];
export const BY_LABEL: Index = ({ labels, pod }) => (pod ? labelKeys(labels) : keysOfLabels(labels));
export const BY_CLAIM: Index = ({ claimKeys }) => claimKeys;
export const BY_VOLUME: Index = ({ volumes }) => [...(volumes?.values() ?? [])].map(({ name }) => name);
/** By a label that a pod must have for the resident to repel it; "" if there is no such label. */
export const BY_REPELLED: Index = ({ antiAffinity }) =>
  antiAffinity.length === 0 ? NO_KEYS : antiAffinity.flatMap((term) => neededLabels(term)[0] ?? [""]);

/** Remembered, since every replica of a workload has the same labels. */
export const labelKeys = memoize((labels: Labels): readonly string[] => keysOfLabels(labels));

function keysOfLabels(labels: Labels): string[] {
  const keys = [];
  for (const key in labels) keys.push(`${key}=${labels[key] ?? ""}`);
  return keys;
}

/** Lists of `key=value`. A pod that the term selects has a label from each. */
export const neededLabels = memoize(({ selector = {} }: PodTerm): string[][] =>
  requirementsOf(selector)
    .filter(({ operator }) => operator === "In")
    .map(({ key = "", values = [] }) =>
      (values.length > 1 ? unique(values) : values).map((value) => `${key}=${value}`),
    ),
);

export interface AssignedPods {
  /** Adds to `found` those that the index lists under the key. */
  collect(index: Index, key: string, found: AssignedPod[]): void;
  has(assignedPod: AssignedPod): boolean;
  /** At least as many as `collect` adds. */
  estimate(index: Index, key: string): number;
  /** What the pods on a host request in all. */
  usage(nodeName: string): Amounts;
}

export function totalOf(pods: Iterable<Pick<AssignedPod, "requests" | "addRequestsTo">>): Map<string, number> {
  const total = new Map<string, number>();
  for (const pod of pods) {
    if (pod.addRequestsTo) pod.addRequestsTo(total);
    else addAmounts(total, pod.requests);
  }
  return total;
}
