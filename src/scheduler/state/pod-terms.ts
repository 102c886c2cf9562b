// Reads what a pod requires of other pods: affinity, anti-affinity and topology spread.
import type { Cluster } from "../../cluster/cluster.ts";
import type { LabelSelector, PodAffinityTerm, PodSpec, TopologySpreadConstraint } from "../../kube/api.ts";
import { own, type Path } from "../../util/json.ts";
import { labelsOf } from "../../kube/resource.ts";
import { type Labels, requirementsOf, satisfies, selects } from "../../kube/selector.ts";
import { type Answer, every } from "../../kube/unknown.ts";

export interface Peer {
  readonly namespace: string;
  readonly labels: Labels;
}

export interface PodTerm {
  readonly topologyKey: string;
  /** The term's selector, with the pod's own values for `matchLabelKeys` merged in. */
  readonly selector: LabelSelector | undefined;
  readonly namespaces: readonly string[];
  readonly namespaceSelector?: LabelSelector | undefined;
  /** The term's path within the pod spec. */
  readonly path: Path;
}

export interface Spread extends PodTerm {
  readonly constraint: TopologySpreadConstraint;
}

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

export function affinityTerms(pod: Peer, spec: PodSpec, kind: "podAffinity" | "podAntiAffinity"): PodTerm[] {
  return (spec.affinity?.[kind]?.[REQUIRED] ?? []).map((term, i) => {
    const { topologyKey = "", namespaces = [], namespaceSelector } = term;
    return {
      topologyKey,
      selector: selectorOf(term, pod.labels),
      namespaces: namespaces.length === 0 && !namespaceSelector ? [pod.namespace] : namespaces,
      namespaceSelector,
      path: ["affinity", kind, REQUIRED, i],
    };
  });
}

export function hardSpreads(pod: Peer, { topologySpreadConstraints = [] }: PodSpec): Spread[] {
  return topologySpreadConstraints
    .map((constraint, i) => ({
      constraint,
      topologyKey: constraint.topologyKey ?? "",
      selector: selectorOf(constraint, pod.labels),
      namespaces: [pod.namespace],
      path: ["topologySpreadConstraints", i],
    }))
    .filter(({ constraint }) => constraint.whenUnsatisfiable === "DoNotSchedule");
}

function selectorOf(term: PodAffinityTerm, labels: Labels): LabelSelector | undefined {
  if (!term.labelSelector) return undefined;
  if (!term.matchLabelKeys && !term.mismatchLabelKeys) return { matchExpressions: requirementsOf(term.labelSelector) };
  const fromKeys = (operator: string, keys: readonly string[] = []): ReturnType<typeof requirementsOf> =>
    keys.flatMap((key) => {
      const value = own(labels, key);
      return value === undefined ? [] : [{ key, operator, values: [value] }];
    });
  const added = [...fromKeys("In", term.matchLabelKeys), ...fromKeys("NotIn", term.mismatchLabelKeys)];
  return { matchExpressions: [...requirementsOf(term.labelSelector), ...added] };
}

/** Does what `selects` does, but skips rebuilding a selector that `selectorOf` has already normalized. */
function selectsLabels({ selector }: PodTerm, labels: Labels): Answer {
  return selector?.matchExpressions && !selector.matchLabels
    ? every(selector.matchExpressions, (one) => satisfies(labels, one))
    : selects(selector, labels);
}

export function selectsPeer(cluster: Cluster, term: PodTerm, { namespace, labels }: Peer): Answer {
  return coversNamespace(cluster, term, namespace) ? selectsLabels(term, labels) : "no";
}

/** Whether the anti-affinity term of a pod that already runs keeps this peer away. */
export function repelsPeer(cluster: Cluster, term: PodTerm, { namespace, labels }: Peer): boolean {
  return namesNamespace(cluster, term, namespace) && selectsLabels(term, labels) === "yes";
}

/** The scheduler also tries an incoming pod's namespace selector on no labels, so a negative one covers them all. */
export function coversNamespace(cluster: Cluster, term: PodTerm, name: string): boolean {
  return namesNamespace(cluster, term, name) || selects(term.namespaceSelector, {}) === "yes";
}

function namesNamespace(cluster: Cluster, term: PodTerm, name: string): boolean {
  if (term.namespaces.includes(name)) return true;
  if (!term.namespaceSelector) return false;
  const namespace = cluster.get("Namespace", undefined, name);
  const labels = { ...(namespace && labelsOf(namespace)), "kubernetes.io/metadata.name": name };
  return selects(term.namespaceSelector, labels) === "yes";
}
