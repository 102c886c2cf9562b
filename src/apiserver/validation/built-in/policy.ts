// Objects that restrict pods: limits, quotas, classes, and the taints and labels of nodes and namespaces.
import type {
  LimitRange,
  LimitRangeItem,
  Namespace,
  Node,
  PriorityClass,
  ResourceQuota,
  RuntimeClass,
} from "../../../kube/api.ts";
import { nearestSpelling } from "../../../util/wording.ts";
import { DNS_LABEL, LABEL_VALUE, QUALIFIED_NAME } from "../formats.ts";
import { checkLabels } from "./metadata.ts";
import { canonical, checkNotNegative, milliOf } from "./resources.ts";
import { checkToleration, TAINT_EFFECTS } from "./scheduling.ts";
import { setAmong, type Site } from "../cursor.ts";

/** Each must be no more than the next, with the API server's name for it. */
const ASCENDING = [
  ["min", "min value"],
  ["defaultRequest", "default request value"],
  ["default", "default value"],
  ["max", "max value"],
] as const;
const LIMIT_TYPES = ["Container", "Pod", "PersistentVolumeClaim"];

export function checkLimitRange(range: Site<LimitRange>): void {
  const types = new Set<string | undefined>();
  for (const item of range.get("spec").get("limits").items()) {
    const type = item.get("type");
    if (!LIMIT_TYPES.includes(type.value ?? "") && !type.value?.includes("/")) {
      type.invalid("must be a standard limit type or fully qualified", {
        quotes: type.value ?? "",
        help: "use Container, Pod or PersistentVolumeClaim",
      });
    } else if (types.has(type.value)) type.report("Duplicate value", "", { help: "merge the two entries" });
    types.add(type.value);
    if (type.value === "Pod") {
      for (const field of setAmong(item, ["default", "defaultRequest"]).filter(
        ({ value }) => Object.keys(value ?? {}).length > 0,
      )) {
        field.forbid("may not be specified when `type` is 'Pod'", { help: "move it to an entry of type Container" });
      }
    }
    checkAscending(item);
  }
}

function checkAscending(item: Site<LimitRangeItem>): void {
  for (const [i, [key, words]] of ASCENDING.entries()) {
    for (const low of item.get(key).entries()) {
      const name = String(low.key);
      if (!name.includes("/") && !QUOTA_NAMES.includes(name) && !/^(storage$|hugepages-)/.test(name)) {
        low.invalid("must be a standard resource type or fully qualified", {
          isKey: true,
          help: "use cpu, memory, ephemeral-storage or storage",
        });
      }
      const above = ASCENDING.slice(i + 1)
        .map(([other]) => item.get(other).entry(name))
        .find((high) => high.isSet && milliOf(high) < milliOf(low));
      if (!above) continue;
      low.invalid(`${words} ${canonical(low.value ?? 0)} is greater than`, {
        as: item.named("…"),
        quotes: null,
        says: `has a ${key} of ${low.value ?? ""} for ${name}, above its ${above.parent?.key ?? ""} of ${above.value ?? ""}`,
        label: "too high",
        help: "keep min ≤ defaultRequest ≤ default ≤ max",
      });
    }
  }
}

const COMPUTE = ["cpu", "memory", "ephemeral-storage"].flatMap((name) => [name, `requests.${name}`, `limits.${name}`]);
const COUNTED =
  "pods services services.loadbalancers services.nodeports secrets configmaps persistentvolumeclaims replicationcontrollers resourcequotas".split(
    " ",
  );
const QUOTA_NAMES = [...COMPUTE, "requests.storage", ...COUNTED];

export function checkQuota(quota: Site<ResourceQuota>): void {
  for (const limit of quota.get("spec").get("hard").entries()) {
    const name = String(limit.key);
    checkNotNegative(limit);
    if (COUNTED.includes(name) && milliOf(limit) % 1000 > 0)
      limit.invalid("must be an integer", { quotes: canonical(limit.value ?? 0), help: "use a whole number" });
    if (name.includes("/") || QUOTA_NAMES.includes(name) || /^(requests\.)?hugepages-/.test(name)) continue;
    const meant = nearestSpelling(name, QUOTA_NAMES);
    limit.invalid("must be a standard resource for quota", {
      isKey: true,
      help: meant ? `write ${meant}` : "count other kinds as count/<plural>.<group>, such as count/deployments.apps",
    });
  }
}

export function checkPriorityClass(priorityClass: Site<PriorityClass>): void {
  const [name, value] = [priorityClass.get("metadata").get("name"), priorityClass.get("value")];
  priorityClass.get("preemptionPolicy").oneOf(["PreemptLowerPriority", "Never"]);
  if (/^system-(cluster|node)-critical$/.test(name.value ?? "")) return;
  if (name.value?.startsWith("system-"))
    name.forbid("priority class names with 'system-' prefix are reserved for system use only", {
      help: "choose another name",
    });
  else if ((value.value ?? 0) > 1e9)
    value.forbid("maximum allowed value of a user defined priority is 1000000000", { help: "use 1000000000 or less" });
}

export function checkRuntimeClass(runtimeClass: Site<RuntimeClass>): void {
  runtimeClass.get("handler").requireText(DNS_LABEL).matches(DNS_LABEL);
  checkLabels(runtimeClass.get("scheduling").get("nodeSelector"));
  for (const toleration of runtimeClass.get("scheduling").get("tolerations").items()) checkToleration(toleration);
}

export function checkNode(node: Site<Node>): void {
  for (const taint of node.get("spec").get("taints").items()) {
    taint.get("key").matches(QUALIFIED_NAME);
    taint.get("value").matches(LABEL_VALUE);
    taint.get("effect").require().oneOf(TAINT_EFFECTS);
  }
}

export function checkNamespace(namespace: Site<Namespace>): void {
  const labels = namespace.get("metadata").get("labels");
  for (const mode of ["enforce", "audit", "warn"]) {
    const [level, version] = ["", "-version"].map((suffix) =>
      labels.entry(`pod-security.kubernetes.io/${mode}${suffix}`),
    );
    if (level?.value !== undefined && !/^(privileged|baseline|restricted)$/.test(level.value)) {
      level.invalid("must be one of privileged, baseline, restricted", {
        help: "use privileged, baseline or restricted",
      });
    }
    if (version?.value !== undefined && !/^(latest|v1\.(0|[1-9]\d*))$/.test(version.value)) {
      version.invalid('must be "latest" or "v1.x"', { help: "use latest, or a minor version such as v1.34" });
    }
  }
}
