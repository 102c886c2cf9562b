// A random cluster, and workloads to try against it one at a time.
import { container, deployment, node, object } from "../../support/objects.ts";
import { GPU, NAMESPACES, NODE_LABELS, TAINTS } from "./platform.ts";
import * as pods from "./pods.ts";
import { randomFrom, uniqueBy } from "./random.ts";
import { delayedClaimSpec, randomStorage, volumeLimit } from "./storage.ts";

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

export function generate(seed, workloadCount) {
  const random = randomFrom(seed);
  const nodes = random.list(3, 14, (i) => randomNode(random, `node-${i}`));
  const nodeNames = nodes.map(({ metadata }) => metadata.name);
  const storage = randomStorage(random, nodeNames);
  const claims = storage.filter(({ kind }) => kind === "PersistentVolumeClaim");
  const world = { nodeNames, claims, workloadCount };
  const limits = nodeNames.filter(() => random.chance(0.6)).map((name) => volumeLimit(random, name));
  const running = random.list(nodes.length, nodes.length * 2, (i) => runningPod(random, `running-${i}`, world));
  const workloads = Array.from({ length: workloadCount }, (_, i) => workload(random, `w${i}`, world));
  // Through JSON, to drop what is undefined.
  return JSON.parse(JSON.stringify({ objects: [...nodes, ...limits, ...storage, ...running], workloads }));
}

function randomNode(random, name) {
  const labels = Object.entries(NODE_LABELS).map(([key, values]) => [
    key,
    random.maybe(0.85, () => random.pick(values)),
  ]);
  const unschedulable = random.maybe(0.07, () => true);
  const isReady = random.chance(0.95);
  const taints = [
    ...(random.maybe(0.3, () => uniqueBy(random.some(TAINTS, 2), ({ key, effect }) => key + effect)) ?? []),
    ...(unschedulable && random.chance(0.7) ? [{ key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" }] : []),
    ...(isReady ? [] : [{ key: "node.kubernetes.io/not-ready", effect: "NoSchedule" }]),
  ];
  return node(name, {
    labels: Object.fromEntries(labels),
    taints,
    unschedulable,
    conditions: [{ type: "Ready", status: isReady ? "True" : "False" }],
    allocatable: {
      cpu: random.pick(["1930m", "4", "4", "8", "16"]),
      memory: random.pick(["4Gi", "7900Mi", "16Gi", "32G"]),
      pods: random.pick(["3", "6", "110", "110"]),
      "ephemeral-storage": random.maybe(0.8, () => random.pick(["10Gi", "100Gi"])),
      "hugepages-2Mi": random.maybe(0.3, () => "1Gi"),
      [GPU]: random.maybe(0.35, () => random.pick(["0", "1", "4"])),
    },
  });
}

function volumesOf(random, claims, probability) {
  const used = claims.length > 0 ? random.maybe(probability, () => random.some(claims, 2)) : undefined;
  return [
    ...(used ?? []).map(({ metadata }) => ({ persistentVolumeClaim: { claimName: metadata.name } })),
    ...(random.chance(0.08) ? [pods.inlineDisk(random)] : []),
  ];
}

function runningPod(random, name, { nodeNames, claims, workloadCount }) {
  const namespace = random.pick(NAMESPACES);
  const bound = claims.filter(({ metadata, spec }) => metadata.namespace === namespace && spec.volumeName);
  const labels = {
    team: random.pick(pods.TEAMS),
    group: random.maybe(0.6, () => random.pick(pods.GROUPS)),
    version: random.maybe(0.7, () => random.pick(["v1", "v2"])),
    "pod-template-hash": random.maybe(0.5, () => "older"),
    app: random.maybe(0.3, () => `w${random.int(0, workloadCount - 1)}`),
  };
  const repels = () => ({
    podAntiAffinity: { [REQUIRED]: [pods.podTerm(random, pods.selectorOn(random, "role", pods.ROLES))] },
  });
  const spec = {
    nodeName: random.pick(nodeNames),
    containers: [
      container({
        resources: pods.resources(random, { small: true }),
        ports: random.maybe(0.25, () => [pods.hostPort(random)]),
      }),
    ],
    ...random.maybe(0.1, () => ({ ...pods.podBody(random), runtimeClassName: random.maybe(0.3, () => "heavy") })),
    priorityClassName: random.maybe(0.4, () => random.pick(["low", "high"])),
    affinity: random.maybe(0.15, repels),
  };
  return object("v1", "Pod", name, {
    metadata: { namespace, labels },
    spec: pods.withVolumes(spec, volumesOf(random, bound, 0.3)),
    status: { phase: random.chance(0.9) ? "Running" : random.pick(["Succeeded", "Failed"]) },
  });
}

/** Its affinity terms select itself or running pods, never another workload, so that each can be judged alone. */
function workload(random, name, { nodeNames, claims }) {
  const namespace = random.pick(NAMESPACES);
  const own = { matchLabels: { app: name } };
  const terms = () => ({
    [REQUIRED]: random.list(1, random.pick([1, 1, 2]), () =>
      pods.podTerm(random, random.chance(0.5) ? own : pods.selectorOn(random, "team", pods.TEAMS)),
    ),
  });
  const templates = random.maybe(0.1, () =>
    random.list(1, 2, (i) => ({ metadata: { name: `data${i}` }, spec: delayedClaimSpec(random) })),
  );
  const body = pods.podBody(random);
  const spec = {
    ...body,
    // Admission refuses a selector that contradicts the RuntimeClass's.
    nodeSelector: body.runtimeClassName === "sandbox" ? undefined : random.maybe(0.2, () => pods.nodeSelector(random)),
    tolerations: random.maybe(0.5, () => pods.tolerations(random)),
    priorityClassName: random.maybe(0.25, () => random.pick(["low", "high", "high", "patient"])),
    topologySpreadConstraints: random.maybe(0.3, () => pods.spreadConstraints(random, own)),
    affinity: {
      nodeAffinity: random.maybe(0.25, () => pods.nodeAffinity(random, nodeNames)),
      podAffinity: random.maybe(0.15, terms),
      podAntiAffinity: random.maybe(0.25, terms),
    },
  };
  const volumes = volumesOf(
    random,
    claims.filter(({ metadata }) => metadata.namespace === namespace),
    0.3,
  );
  const result = deployment(
    name,
    pods.withVolumes(
      spec,
      volumes,
      templates?.map(({ metadata }) => metadata.name),
    ),
    {
      metadata: { namespace },
      replicas: random.chance(0.6) ? random.int(2, 8) : 1,
      ...(templates && { kind: "StatefulSet", serviceName: name, volumeClaimTemplates: templates }),
    },
  );
  Object.assign(result.spec.template.metadata.labels, {
    role: random.maybe(0.5, () => random.pick(pods.ROLES)),
    group: random.maybe(0.6, () => random.pick(pods.GROUPS)),
    version: random.maybe(0.7, () => random.pick(["v1", "v2"])),
  });
  return result;
}
