// The linter against the real Deployment, DaemonSet and StatefulSet controllers. Each case has nodes of its own.
import { afterAll, beforeAll, expect, test } from "vitest";
import { ControlPlane, waitFor } from "../../scripts/control-plane.ts";
import { explain } from "../../src/explain.ts";
import { lint } from "../../src/lint.ts";
import { container, deployment, node, object } from "../support/objects.ts";
import { project } from "../support/project.ts";
import { call, create, list, pathOf } from "./scheduler/api.ts";
import { startKubelet } from "./scheduler/kubelet.ts";
import { HOST, NODE_LABELS, TAINTS, ZONE } from "./scheduler/platform.ts";
import { nodeAffinity, tolerations } from "./scheduler/pods.ts";
import { randomFrom } from "./scheduler/random.ts";
import { diskVolume } from "./scheduler/storage.ts";

const metadata = { namespace: "default" };
const QUIET_SECONDS = 4;
let plane, kubelet;

beforeAll(async () => {
  plane = await ControlPlane.start({ scheduler: { podMaxBackoffSeconds: 1 }, controllerManager: true });
  kubelet = startKubelet(plane);
});

afterAll(async () => {
  kubelet?.stop();
  await plane?.stop();
});

const createAll = (objects) => Promise.all(objects.map((item) => create(plane, item)));
const nodesOf = (name, count, labelsOf = () => ({})) =>
  Array.from({ length: count }, (_, i) => node(`${name}-${i}`, { labels: { case: name, ...labelsOf(i) } }));
const apart = (name) => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey: HOST, labelSelector: { matchLabels: { app: name } } },
      ],
    },
  },
});

/** The options that check these manifests against the cluster as it is now. */
async function against(manifests) {
  const core = ["Node", "Pod", "PersistentVolume", "PersistentVolumeClaim"].map((kind) => list(plane, "v1", kind));
  const apps = ["Deployment", "ReplicaSet", "StatefulSet"].map((kind) => list(plane, "apps/v1", kind));
  const asList = (items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });
  const files = {
    "snapshot.json": asList((await Promise.all([...core, ...apps])).flat()),
    "apply.json": asList(manifests),
  };
  return { cwd: project(files), paths: ["apply.json"], snapshot: ["snapshot.json"], config: false };
}

async function isRolledOut(workload) {
  const { metadata, spec, status } = await call(plane, "GET", pathOf(workload));
  const counts = [status.replicas, status.updatedReplicas, status.readyReplicas];
  return status.observedGeneration === metadata.generation && counts.every((count) => count === spec.replicas);
}

test("a DaemonSet gets the nodes that its controller gives it", async () => {
  const random = randomFrom(1);
  const sick = ["disk-pressure", "network-unavailable", "unschedulable", "not-ready"].map((name) => ({
    key: `node.kubernetes.io/${name}`,
    effect: "NoSchedule",
  }));
  const nodes = [undefined, undefined, ...TAINTS, ...sick].map((taint, i) => {
    const labels = Object.entries(NODE_LABELS).map(([key, values]) => [key, random.pick(values)]);
    return node(`daemons-${i}`, {
      labels: { case: "daemons", ...Object.fromEntries(labels) },
      taints: taint && [taint],
    });
  });
  const names = nodes.map((item) => item.metadata.name);
  const sets = random.list(16, 16, (i) => {
    const pod = {
      nodeSelector: { case: "daemons" },
      hostNetwork: random.chance(0.3),
      tolerations: random.maybe(0.6, () => tolerations(random)),
      affinity: { nodeAffinity: random.maybe(0.5, () => nodeAffinity(random, names)) },
    };
    return deployment(`daemon-${i}`, pod, { kind: "DaemonSet", metadata });
  });
  await createAll(nodes);
  const { workloads } = await explain(await against(sets));
  await createAll(sets);

  for (const [i, set] of sets.entries()) {
    const { name } = set.metadata;
    const claimed = workloads[i].nodes.flatMap((host) => (host.fits ? host.name : [])).sort();
    // The controller may learn of a node after the DaemonSet.
    const desired = async () => (await call(plane, "GET", pathOf(set))).status;
    await expect.poll(desired, { timeout: 120_000, message: name }).toMatchObject({
      observedGeneration: 1,
      desiredNumberScheduled: workloads[i].replicas,
      numberReady: workloads[i].placed,
    });
    expect(
      kubelet
        .running(name)
        .map(({ spec }) => spec.nodeName)
        .sort(),
      name,
    ).toEqual(claimed);
  }
});

test("a StatefulSet places the ordinals that the linter counts", async () => {
  const claim = { storageClassName: "", accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  const cases = ["OrderedReady", "Parallel"].flatMap((podManagementPolicy) =>
    ["abc", "axb", "aab", "xab"].map((zones) => ({
      podManagementPolicy,
      zones,
      name: `${podManagementPolicy}-${zones}`.toLowerCase(),
    })),
  );
  const volumes = cases.flatMap(({ name, zones }) =>
    [...zones].flatMap((zone, ordinal) => {
      const claimName = `data-${name}-${ordinal}`;
      const terms = [{ matchExpressions: [{ key: ZONE, operator: "In", values: [zone] }] }];
      const spec = { accessModes: claim.accessModes, nodeAffinity: { required: { nodeSelectorTerms: terms } } };
      return [
        { ...diskVolume(claimName, spec), status: undefined },
        object("v1", "PersistentVolumeClaim", claimName, { metadata, spec: { ...claim, volumeName: claimName } }),
      ];
    }),
  );
  await createAll([...cases.flatMap(({ name }) => nodesOf(name, 3, (i) => ({ [ZONE]: "abc"[i] }))), ...volumes]);
  await waitFor("the claims to bind", async () =>
    (await list(plane, "v1", "PersistentVolumeClaim")).every(({ status }) => status.phase === "Bound"),
  );
  const sets = cases.map(({ name, podManagementPolicy }) => {
    const pod = {
      nodeSelector: { case: name },
      containers: [container({ volumeMounts: [{ name: "data", mountPath: "/data" }] })],
      ...apart(name),
    };
    const volumeClaimTemplates = [{ metadata: { name: "data" }, spec: claim }];
    return deployment(name, pod, {
      kind: "StatefulSet",
      metadata,
      replicas: 3,
      podManagementPolicy,
      volumeClaimTemplates,
    });
  });
  const options = await against(sets);
  const [{ workloads }, { findings }] = [await explain(options), await lint(options)];
  await createAll(sets);

  const settled = ({ name }) => kubelet.running(name).length === 3 || kubelet.refused(name).length > 0;
  await waitFor("every StatefulSet to settle", () => cases.every(settled) && kubelet.isQuietFor(QUIET_SECONDS));
  const hasError = (name) => findings.some(({ resource, severity }) => resource?.name === name && severity === "error");
  const claimed = workloads.map(({ resource: { name }, placed }) => ({ name, placed, fails: hasError(name) }));
  const real = () =>
    cases.map(({ name }) => ({ name, placed: kubelet.running(name).length, fails: kubelet.running(name).length < 3 }));
  await expect.poll(real, { timeout: 30_000 }).toEqual(claimed);
});

const BLOCKERS = {
  apart,
  port: () => ({ containers: [container({ ports: [{ containerPort: 80, hostPort: 80 }] })] }),
  cpu: () => ({ containers: [container({ resources: { requests: { cpu: "3" } } })] }),
  spread: (name) => ({
    topologySpreadConstraints: [
      {
        maxSkew: 1,
        topologyKey: HOST,
        whenUnsatisfiable: "DoNotSchedule",
        labelSelector: { matchLabels: { app: name } },
      },
    ],
  }),
};

const STRATEGIES = {
  default: {},
  surge: { strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } },
  drop: { strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: "10%" } } },
  recreate: { strategy: { type: "Recreate" } },
  stateful: { kind: "StatefulSet" },
};

test("rollout-deadlock is an error exactly where the rollout never finishes", async () => {
  const sizes = [
    { replicas: 2, nodes: 2 },
    { replicas: 2, nodes: 3 },
    { replicas: 4, nodes: 4 },
  ];
  const cases = Object.entries(BLOCKERS).flatMap(([blocker, podOf]) =>
    Object.entries(STRATEGIES).flatMap(([strategy, spec]) =>
      sizes.map(({ replicas, nodes }) => {
        const name = `${blocker}-${strategy}-${replicas}-on-${nodes}`;
        const before = deployment(
          name,
          { nodeSelector: { case: name }, ...podOf(name) },
          { metadata, replicas, ...spec },
        );
        const after = structuredClone(before);
        const edit = blocker === "cpu" ? { securityContext: { runAsUser: 1000 } } : { image: "example.com/app:2" };
        Object.assign(after.spec.template.spec.containers[0], edit);
        return { name, before, after, nodes: nodesOf(name, nodes) };
      }),
    ),
  );
  await createAll(cases.flatMap(({ nodes }) => nodes));
  await createAll(cases.map(({ before }) => before));
  for (const { name, before } of cases) await waitFor(`${name} to start`, () => isRolledOut(before));
  const { findings } = await lint(await against(cases.map(({ after }) => after)));
  await Promise.all(cases.map(({ after }) => call(plane, "PATCH", pathOf(after), { spec: after.spec })));

  const errors = findings.filter(({ severity }) => severity === "error");
  const stuck = async () => {
    await waitFor("the rollouts to come to rest", () => kubelet.isQuietFor(QUIET_SECONDS));
    const finished = await Promise.all(cases.map(({ after }) => isRolledOut(after)));
    return cases
      .flatMap(({ name }, i) => (finished[i] ? [] : `rollout-deadlock ${name} ${kubelet.refused(name).length > 0}`))
      .sort();
  };
  expect(errors.length).toBeGreaterThan(0);
  await expect
    .poll(stuck, { timeout: 180_000 })
    .toEqual(errors.map(({ rule, resource }) => `${rule} ${resource.name} true`).sort());
});

test("a paused Deployment makes no pod of its new template, so a fault in it is no error", async () => {
  const paused = (name, podSpec) => deployment(name, podSpec, { metadata, paused: true });
  const running = deployment("paused-later", { nodeSelector: { case: "paused" } }, { metadata });
  await createAll([...nodesOf("paused", 1), running]);
  await waitFor("it to start", () => isRolledOut(running));
  const [born, later] = ["paused-at-once", "paused-later"].map((name) =>
    paused(name, { nodeSelector: { case: "no" } }),
  );
  const { findings } = await lint(await against([born, later]));
  await Promise.all([create(plane, born), call(plane, "PATCH", pathOf(later), { spec: later.spec })]);

  const isSeen = async (workload) => {
    const { metadata, status } = await call(plane, "GET", pathOf(workload));
    return status.observedGeneration === metadata.generation;
  };
  await waitFor("the controller to see both", async () => (await isSeen(born)) && (await isSeen(later)));
  const sets = await list(plane, "apps/v1", "ReplicaSet");
  expect(sets.filter(({ spec }) => spec.template.spec.nodeSelector?.case === "no")).toEqual([]);
  expect(findings.map(({ severity, rule, resource }) => `${severity} ${rule} ${resource.name}`).sort()).toEqual([
    "warning unschedulable paused-at-once",
    "warning unschedulable paused-later",
  ]);
});
