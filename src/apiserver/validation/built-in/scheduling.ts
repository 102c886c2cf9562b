// Tolerations, affinity and spread constraints.
import type {
  Affinity,
  NodeSelector,
  NodeSelectorTerm,
  PodAffinityTerm,
  Toleration,
  TopologySpreadConstraint,
} from "../../../kube/api.ts";
import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_VALUE, QUALIFIED_NAME } from "../formats.ts";
import { checkRequirement, checkSelector } from "./metadata.ts";
import type { Site } from "../cursor.ts";

export const TAINT_EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
const NODE_OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];

export function checkToleration(toleration: Site<Toleration>): void {
  const [key, value] = [toleration.get("key"), toleration.get("value")];
  const [operator, effect] = [toleration.get("operator"), toleration.get("effect")];
  key.matches(
    QUALIFIED_NAME,
    /[=:]/.test(key.value ?? "") ? { help: "write the taint's key, value and effect in a field each" } : {},
  );
  const comparesValue = !operator.isSet || operator.value === "Equal";
  if (!key.isSet && comparesValue) {
    operator.invalid('operator must be Exists when `key` is empty, which means "match all values and all keys"', {
      reads: [key],
      quotes: operator.value ?? "",
      says: "has a toleration with no key and no operator Exists",
      label: "needs a key, or operator: Exists",
      help: "name the taint's key, or tolerate every taint with",
      paste: "operator: Exists",
    });
  }
  if (toleration.value?.tolerationSeconds !== undefined && effect.value !== "NoExecute") {
    toleration.get("tolerationSeconds").invalid("effect must be 'NoExecute' when `tolerationSeconds` is set", {
      as: effect,
      quotes: effect.value ?? "",
      reads: [effect],
      help: "remove tolerationSeconds: it only delays a NoExecute eviction",
    });
  }
  if (comparesValue) value.matches(LABEL_VALUE, { as: operator });
  if (operator.value === "Exists" && value.isSet) {
    value.invalid("value must be empty when `operator` is 'Exists'", {
      as: operator,
      help: "remove the value to tolerate any, or use",
      paste: "operator: Equal",
    });
  }
  // Gt and Lt need the gate TaintTolerationComparisonOperators, which is off by default up to 1.37.
  operator.oneOf(["Equal", "Exists"]);
  effect.oneOf(TAINT_EFFECTS);
}

export function checkNodeSelector(selector: Site<NodeSelector>): void {
  if (!selector.value) return;
  const terms = selector.get("nodeSelectorTerms");
  terms.require("must have at least one node selector term", { help: "add a term, or remove the empty affinity" });
  for (const term of terms.items()) checkNodeTerm(term, true);
}

function checkNodeTerm(term: Site<NodeSelectorTerm>, isRequired: boolean): void {
  for (const requirement of term.get("matchExpressions").items()) {
    checkRequirement(requirement, NODE_OPERATORS);
    if (isRequired) for (const value of requirement.get("values").items()) value.matches(LABEL_VALUE, { since: 33 });
  }
  for (const requirement of term.get("matchFields").items()) {
    const [key, operator, values] = [requirement.get("key"), requirement.get("operator"), requirement.get("values")];
    if (key.value !== "metadata.name") {
      const help = "use metadata.name, or move the term to matchExpressions to match a label";
      key.invalid("not a valid field selector key", { quotes: key.value ?? "", help });
    } else for (const value of values.items()) value.matches(DNS_SUBDOMAIN);
    if (operator.value !== "In" && operator.value !== "NotIn") {
      operator.invalid("not a valid selector operator", { quotes: operator.value ?? "", help: "use In or NotIn" });
    } else if (values.value?.length !== 1) {
      values.report(
        "Required value",
        "must be only one value when `operator` is 'In' or 'NotIn' for node field selector",
        {
          says: "has a matchFields term that does not name exactly one node",
          help: "write a term for each node, or match the label kubernetes.io/hostname",
        },
      );
    }
  }
}

function checkWeight(weight: Site<number>): void {
  const { value = 0 } = weight;
  if (value >= 1 && value <= 100) return;
  weight.invalid("must be in the range 1-100", { quotes: value, help: "give the term a weight from 1 to 100" });
}

export function checkAffinity(affinity: Site<Affinity>): void {
  if (!affinity.value) return;
  const node = affinity.get("nodeAffinity");
  checkNodeSelector(node.get("requiredDuringSchedulingIgnoredDuringExecution"));
  for (const preferred of node.get("preferredDuringSchedulingIgnoredDuringExecution").items()) {
    checkWeight(preferred.get("weight"));
    checkNodeTerm(preferred.get("preference"), false);
  }
  for (const pods of [affinity.get("podAffinity"), affinity.get("podAntiAffinity")]) {
    for (const term of pods.get("requiredDuringSchedulingIgnoredDuringExecution").items()) checkPodTerm(term);
    for (const preferred of pods.get("preferredDuringSchedulingIgnoredDuringExecution").items()) {
      checkWeight(preferred.get("weight"));
      checkPodTerm(preferred.get("podAffinityTerm"));
    }
  }
}

const TOPOLOGY_HELP = { help: "name the node label to group by", paste: "topologyKey: kubernetes.io/hostname" };

function checkPodTerm(term: Site<PodAffinityTerm>): void {
  checkSelector(term.get("labelSelector"));
  checkSelector(term.get("namespaceSelector"));
  for (const namespace of term.get("namespaces").items()) namespace.matches(DNS_LABEL, { as: term.named("namespace") });
  term.get("topologyKey").require("can not be empty", TOPOLOGY_HELP).matches(QUALIFIED_NAME);
  checkLabelKeys(term.get("matchLabelKeys"), term.get("labelSelector"));
  checkLabelKeys(term.get("mismatchLabelKeys"), term.get("labelSelector"));
}

function checkLabelKeys(keys: Site<readonly string[]>, selector: Site<unknown>): void {
  for (const key of keys.items()) key.matches(QUALIFIED_NAME);
  if (selector.isSet) return;
  keys.forbid("must not be specified when labelSelector is not set", {
    reads: [selector],
    help: "add a labelSelector",
  });
}

export function checkSpread(constraints: Site<readonly TopologySpreadConstraint[]>): void {
  const seen = new Set<string>();
  for (const constraint of constraints.items()) {
    const [skew, key] = [constraint.get("maxSkew"), constraint.get("topologyKey")];
    const [action, domains] = [constraint.get("whenUnsatisfiable"), constraint.get("minDomains")];
    if ((skew.value ?? 0) <= 0)
      skew.invalid("must be greater than zero", {
        quotes: skew.value ?? 0,
        help: "set it to 1 or more",
        paste: "maxSkew: 1",
      });
    key.require("can not be empty", TOPOLOGY_HELP);
    action.oneOf(["DoNotSchedule", "ScheduleAnyway"]);
    if (!action.isSet)
      action.report("Unsupported value", "", { quotes: "", help: "set it to DoNotSchedule or ScheduleAnyway" });
    const pair = `{${key.value ?? ""}, ${action.value ?? ""}}`;
    if (seen.has(pair)) {
      key.report("Duplicate value", "", {
        as: constraints.named(0).named("{topologyKey, whenUnsatisfiable}"),
        quotes: pair,
        reads: [action],
        says: `has two spread constraints on ${key.value ?? ""} with the same whenUnsatisfiable`,
        help: "merge the two constraints, or remove one",
      });
    }
    seen.add(pair);
    domains.atLeast(1, "must be greater than zero");
    if (domains.isSet && action.value === "ScheduleAnyway") {
      domains.invalid("can only use minDomains if whenUnsatisfiable=DoNotSchedule, not ScheduleAnyway", {
        help: "remove minDomains, or use DoNotSchedule",
      });
    }
    constraint.get("nodeAffinityPolicy").oneOfEvenIfEmpty(["Honor", "Ignore"]);
    constraint.get("nodeTaintsPolicy").oneOfEvenIfEmpty(["Honor", "Ignore"]);
    checkSelector(constraint.get("labelSelector"));
    checkLabelKeys(constraint.get("matchLabelKeys"), constraint.get("labelSelector"));
  }
}
