// Random pod specs.
import { container } from "../../support/objects.ts";
import { GPU, HOST, NODE_LABELS, TAINTS, ZONE } from "./platform.ts";
import { uniqueBy } from "./random.ts";

export const TEAMS = ["red", "green", "blue"];
export const ROLES = ["api", "worker", "cache"];
export const GROUPS = ["one", "two"];
const TOPOLOGY_KEYS = [HOST, HOST, ZONE, ZONE, "rack"];

export function resources(random, { small = false } = {}) {
  const amounts = () => ({
    cpu: random.maybe(0.8, () =>
      random.pick(small ? ["100m", "250m", 0.5, "1"] : ["0", "100m", "500m", 1, "1.5", "2", "3100m"]),
    ),
    memory: random.maybe(0.7, () =>
      random.pick(small ? ["128Mi", "1G", "1Gi"] : ["64Mi", "1Gi", "2G", "3.5Gi", "6Gi"]),
    ),
    "ephemeral-storage": random.maybe(0.06, () => random.pick(["1Gi", "8Gi"])),
  });
  const devices = {
    [GPU]: random.maybe(0.025, () => random.int(1, 2)),
    "hugepages-2Mi": random.maybe(0.01, () => "512Mi"),
  };
  // Huge pages are refused without a request for CPU or memory.
  if (devices["hugepages-2Mi"]) return { limits: { ...devices, memory: "256Mi" } };
  if (random.chance(0.15)) return { limits: { ...amounts(), ...devices } };
  return random.maybe(0.85, () => ({ requests: amounts(), limits: devices }));
}

export function hostPort(random) {
  const port = random.pick([80, 443, 9100]);
  return {
    containerPort: port,
    hostPort: port,
    protocol: random.maybe(0.3, () => random.pick(["TCP", "UDP"])),
    hostIP: random.maybe(0.3, () => random.pick(["0.0.0.0", "10.0.0.1", "10.0.0.2"])),
  };
}

/** Containers, with their requests and ports, and what else adds to the pod's size. */
export function podBody(random) {
  const hostNetwork = random.maybe(0.04, () => true);
  const portOwner = random.maybe(hostNetwork ? 1 : 0.15, () => random.pick(["c0", "c0", "c0", "i0"]));
  const port = hostNetwork ? { containerPort: random.pick([80, 9100]) } : hostPort(random);
  const podLevel = random.chance(0.07);
  const isSmall = random.chance(0.6);
  const make = (name, rest) =>
    container({
      name,
      resources: podLevel
        ? random.maybe(0.5, () => ({ requests: { cpu: "100m" } }))
        : resources(random, { small: isSmall || random.chance(0.4) }),
      ports: name === portOwner ? [port] : undefined,
      ...rest,
    });
  return {
    hostNetwork,
    containers: random.list(1, 2, (i) => make(`c${i}`)),
    initContainers: random.maybe(0.3, () =>
      random.list(1, 3, (i) => make(`i${i}`, { restartPolicy: random.maybe(0.5, () => "Always") })),
    ),
    resources: podLevel
      ? {
          [random.pick(["requests", "limits"])]: {
            cpu: random.pick(["1", "2", "3"]),
            memory: random.maybe(0.5, () => "4Gi"),
          },
        }
      : undefined,
    runtimeClassName: random.maybe(0.08, () => random.pick(["heavy", "sandbox"])),
  };
}

export function tolerations(random) {
  return random.list(1, 3, () => {
    const { key, value, effect } = random.pick([
      ...TAINTS,
      { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" },
    ]);
    return random.pick([
      { key, value, effect },
      { key, value },
      { key, operator: "Exists" },
      { key, operator: "Exists", effect },
      { key, effect },
      { operator: "Exists", effect: random.maybe(0.5, () => effect) },
    ]);
  });
}

export function nodeSelector(random) {
  const key = random.pick(Object.keys(NODE_LABELS));
  return { [key]: random.pick(NODE_LABELS[key]) };
}

function nodeRequirement(random) {
  const key = random.pick(Object.keys(NODE_LABELS));
  const operator = random.pick(["In", "In", "In", "NotIn", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]);
  if (operator === "Gt" || operator === "Lt")
    return { key: "cores", operator, values: [random.pick(["2", "8", "16"])] };
  return { key, operator, values: operator.endsWith("In") ? random.some(NODE_LABELS[key], 3) : undefined };
}

export function nodeAffinity(random, nodeNames) {
  const byName = () => ({
    key: "metadata.name",
    operator: random.pick(["In", "In", "NotIn"]),
    values: [random.pick([...nodeNames, "gone"])],
  });
  const nodeSelectorTerms = random.list(1, 2, () => ({
    matchExpressions: random.maybe(0.9, () => random.list(1, 2, () => nodeRequirement(random))),
    matchFields: random.maybe(0.15, () => random.list(1, random.pick([1, 1, 2]), byName)),
  }));
  return { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
}

/** Selects pods by one of the values of a label, and only pods that have the label. */
export function selectorOn(random, key, values) {
  if (random.chance(0.6)) return { matchLabels: { [key]: random.pick(values) } };
  const exists = { key, operator: "Exists" };
  const listed = (operator) => ({ key, operator, values: random.some(values, 2) });
  return { matchExpressions: random.pick([[exists], [listed("In")], [exists, listed("NotIn")]]) };
}

export function podTerm(random, labelSelector) {
  const keys = random.maybe(0.15, () => ({
    [random.pick(["matchLabelKeys", "matchLabelKeys", "mismatchLabelKeys"])]: [
      random.pick(["version", "pod-template-hash"]),
    ],
  }));
  return {
    labelSelector,
    topologyKey: random.pick(TOPOLOGY_KEYS),
    namespaces: random.maybe(0.2, () => random.some(["shop", "billing", "defaults"], 2)),
    namespaceSelector: random.maybe(0.25, () =>
      random.pick([
        {},
        { matchLabels: { stage: "live" } },
        { matchLabels: { "kubernetes.io/metadata.name": "shop" } },
        { matchExpressions: [{ key: "audited", operator: "DoesNotExist" }] },
      ]),
    ),
    ...keys,
  };
}

export function spreadConstraints(random, own) {
  const constraints = random.list(1, 2, () => {
    const whenUnsatisfiable = random.chance(0.9) ? "DoNotSchedule" : "ScheduleAnyway";
    const labelSelector = random.pick([
      own,
      own,
      own,
      selectorOn(random, "group", GROUPS),
      selectorOn(random, "team", TEAMS),
      {},
      undefined,
    ]);
    return {
      maxSkew: random.pick([1, 1, 1, 2]),
      topologyKey: random.pick(TOPOLOGY_KEYS),
      whenUnsatisfiable,
      labelSelector,
      minDomains: whenUnsatisfiable === "DoNotSchedule" ? random.maybe(0.2, () => random.int(2, 5)) : undefined,
      nodeAffinityPolicy: random.maybe(0.3, () => random.pick(["Honor", "Ignore"])),
      nodeTaintsPolicy: random.maybe(0.4, () => random.pick(["Honor", "Ignore"])),
      matchLabelKeys: labelSelector && random.maybe(0.25, () => [random.pick(["version", "pod-template-hash"])]),
    };
  });
  return uniqueBy(constraints, ({ topologyKey }) => topologyKey);
}

export function inlineDisk(random) {
  const readOnly = random.chance(0.4);
  const disk = random.pick(["one", "two"]);
  return random.pick([
    { iscsi: { targetPortal: "10.0.0.9:3260", iqn: `iqn.2001-04.com.example:${disk}`, lun: 0, readOnly } },
    { rbd: { monitors: ["10.0.0.9:6789"], image: disk, readOnly } },
  ]);
}

/** Adds the volumes to the pod and mounts them in its first container. */
export function withVolumes(spec, sources, templates = []) {
  const volumes = sources.map((source, i) => ({ name: `v${i}`, ...source }));
  const names = [...volumes.map(({ name }) => name), ...templates];
  if (names.length === 0) return spec;
  const [first, ...others] = spec.containers;
  const volumeMounts = names.map((name) => ({ name, mountPath: `/${name}` }));
  return { ...spec, volumes, containers: [{ ...first, volumeMounts }, ...others] };
}
