// Pods that are on a node, and the indexes by which filters find them.
import type { PodSpec } from "../kube/api.ts";
import { getOrCreate, memoize } from "../kube/collections.ts";
import { addAmounts, type Amounts } from "../kube/requests.ts";
import { is, labelsOf, type Resource, type ResourceOf } from "../kube/resource.ts";
import { type Labels, requirementsOf } from "../kube/selector.ts";
import type { View, ViewDefinition } from "../model/store.ts";
import { affinityTerms, type Peer, type PodTerm } from "./pod-terms.ts";
import { type Pod, requestsOf } from "./pod.ts";
import type { Volume } from "./supply.ts";

export interface Resident extends Peer {
  readonly name: string;
  /** The name of its host. */
  readonly host: string;
  readonly spec: PodSpec;
  readonly requests: Amounts;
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

/** Most running pods are never looked at, so their parts are worked out on demand. */
class RunningPod implements Resident {
  readonly namespace: string;
  readonly name: string;
  readonly labels: Labels;
  private terms: PodTerm[] | undefined;

  constructor(
    readonly resource: ResourceOf<"Pod">,
    readonly spec: PodSpec,
    readonly host: string,
  ) {
    this.namespace = resource.namespace ?? "default";
    this.name = resource.name;
    this.labels = labelsOf(resource);
  }

  get requests(): Amounts {
    return requestsOf(this.spec, this.resource.body.status);
  }

  get antiAffinity(): PodTerm[] {
    return this.spec.affinity ? (this.terms ??= affinityTerms(this, this.spec, "podAntiAffinity")) : [];
  }

  get claimKeys(): string[] {
    return (this.spec.volumes ?? []).flatMap(({ name = "", persistentVolumeClaim, ephemeral }) => {
      const claim = ephemeral ? `${this.name}-${name}` : persistentVolumeClaim?.claimName;
      return claim === undefined ? [] : [`${this.namespace}/${claim}`];
    });
  }
}

export function isTerminating({ resource }: Resident): boolean {
  return resource?.body.metadata?.deletionTimestamp !== undefined;
}

/** The keys under which an index lists a resident. */
export type Index = (resident: Resident) => readonly string[];

export const BY_HOST: Index = ({ host }) => [host];
export const BY_NAMESPACE: Index = ({ namespace }) => [namespace, ""];
export const BY_LABEL: Index = ({ labels, pod }) => (pod ? labelKeys(labels) : keysOfLabels(labels));
export const BY_CLAIM: Index = ({ claimKeys }) => claimKeys;
export const BY_VOLUME: Index = ({ volumes }) => [...(volumes?.values() ?? [])].map(({ name }) => name);
/** By a label that a pod must have for the resident to repel it; "" if there is no such label. */
export const BY_REPELLED: Index = ({ antiAffinity }) =>
  antiAffinity.length === 0 ? [] : antiAffinity.flatMap((term) => neededLabels(term)[0] ?? [""]);

/** Remembered, since every replica of a workload has the same labels. */
export const labelKeys = memoize((labels: Labels): readonly string[] => keysOfLabels(labels));

function keysOfLabels(labels: Labels): string[] {
  return Object.keys(labels).map((key) => `${key}=${labels[key] ?? ""}`);
}

/** Lists of `key=value`. A pod that the term selects has a label from each. */
export const neededLabels = memoize(({ selector = {} }: PodTerm): string[][] =>
  requirementsOf(selector)
    .filter(({ operator }) => operator === "In")
    .map(({ key = "", values = [] }) => [...new Set(values)].map((value) => `${key}=${value}`)),
);

export interface Residents {
  /** Adds to `found` those that the index lists under the key. */
  collect(index: Index, key: string, found: Resident[]): void;
  has(resident: Resident): boolean;
  /** At least as many as `collect` adds. */
  estimate(index: Index, key: string): number;
  /** What the pods on a host request in all. */
  usage(host: string): Amounts;
}

const NOBODY: ReadonlySet<Resident> = new Set();

/** Each index is built when it is first asked for, and kept current from then on. */
export class ResidentSet implements Residents {
  private readonly all = new Set<Resident>();
  private readonly indexes = new Map<Index, Map<string, Set<Resident>>>();
  private readonly usages = new Map<string, Amounts>();

  add(resident: Resident): void {
    this.all.add(resident);
    this.usages.delete(resident.host);
    for (const [index, lists] of this.indexes) enter(lists, index, resident);
  }

  delete(resident: Resident): boolean {
    if (!this.all.delete(resident)) return false;
    this.usages.delete(resident.host);
    for (const [index, lists] of this.indexes) {
      for (const key of index(resident)) {
        if (lists.get(key)?.delete(resident) && lists.get(key)?.size === 0) lists.delete(key);
      }
    }
    return true;
  }

  find(index: Index, key: string): ReadonlySet<Resident> {
    if (this.all.size === 0) return NOBODY;
    let lists = this.indexes.get(index);
    if (!lists) {
      this.indexes.set(index, (lists = new Map<string, Set<Resident>>()));
      for (const resident of this.all) enter(lists, index, resident);
    }
    return lists.get(key) ?? NOBODY;
  }

  collect(index: Index, key: string, found: Resident[]): void {
    const listed = this.find(index, key);
    if (listed.size > 0) for (const resident of listed) found.push(resident);
  }

  has(resident: Resident): boolean {
    return this.all.has(resident);
  }

  estimate(index: Index, key: string): number {
    return this.find(index, key).size;
  }

  usage(host: string): Amounts {
    return this.usages.get(host) ?? getOrCreate(this.usages, host, () => totalOf(this.find(BY_HOST, host)));
  }
}

function enter(lists: Map<string, Set<Resident>>, index: Index, resident: Resident): void {
  for (const key of index(resident)) {
    const list = lists.get(key);
    if (list) list.add(resident);
    else lists.set(key, new Set<Resident>().add(resident));
  }
}

export function totalOf(pods: Iterable<{ readonly requests: Amounts }>): Map<string, number> {
  const total = new Map<string, number>();
  for (const { requests } of pods) addAmounts(total, requests);
  return total;
}

class RunningPods implements View {
  readonly residents = new ResidentSet();
  readonly byResource = new Map<Resource, Resident>();

  add(resource: Resource): void {
    if (!is(resource, "Pod")) return;
    const { spec, status } = resource.body;
    if (!spec?.nodeName || status?.phase === "Succeeded" || status?.phase === "Failed") return;
    const resident = new RunningPod(resource, spec, spec.nodeName);
    this.byResource.set(resource, resident);
    this.residents.add(resident);
  }

  remove(resource: Resource): void {
    const resident = this.byResource.get(resource);
    this.byResource.delete(resource);
    if (resident) this.residents.delete(resident);
  }
}

export const RUNNING_PODS: ViewDefinition<RunningPods> = { types: ["Pod"], create: () => new RunningPods() };
