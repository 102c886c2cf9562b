// eksctl, kOps and kind.
import { expect, test } from "vitest";
import { node, object } from "../support/objects.ts";
import { ARCH, poolsIn, requesting, selecting, takers, ZONE } from "./support.ts";

const eksctl = (rest) => ({
  "cluster.yaml": object("eksctl.io/v1alpha5", "ClusterConfig", "prod", { metadata: { region: "eu-west-1" }, ...rest }),
});

test("eksctl's defaults and its own labels", async () => {
  const { a, b, c } = await poolsIn(
    eksctl({
      availabilityZones: ["eu-west-1a", "eu-west-1b"],
      managedNodeGroups: [{ name: "a" }, { name: "b", desiredCapacity: 5, spot: true, subnets: ["subnet-1"] }],
      nodeGroups: [
        { name: "c", maxSize: 9, availabilityZones: ["eu-west-1b"], taints: { x: "y:NoSchedule", z: "NoExecute" } },
      ],
    }),
  );
  expect(a).toMatchObject({ machines: ["m5.large"], maxNodes: 2, zones: ["eu-west-1a", "eu-west-1b"] });
  expect(a.labels).toMatchObject({
    "topology.kubernetes.io/region": ["eu-west-1"],
    "eks.amazonaws.com/nodegroup": ["a"],
  });
  expect(b).toMatchObject({ maxNodes: 5, zones: [], labels: { "eks.amazonaws.com/capacityType": ["SPOT"] } });
  expect(c).toMatchObject({ maxNodes: 9, zones: ["eu-west-1b"], taints: ["x=y:NoSchedule", "z:NoExecute"] });
  expect(c.labels).not.toHaveProperty(["eks.amazonaws.com/nodegroup"]);
});

test("an instance type fixes architecture and size together, and an unfamiliar one fixes neither", async () => {
  const files = eksctl({
    managedNodeGroups: [
      { name: "mixed", instanceTypes: ["m6g.large", "m5.4xlarge"] },
      { name: "odd", instanceType: "q1.vast" },
    ],
  });
  expect(await takers(files, selecting({ [ARCH]: "arm64" }))).toEqual(["mixed", "odd?"]);
  expect(await takers(files, requesting({ cpu: 4 }, selecting({ [ARCH]: "arm64" })))).toEqual(["odd?"]);
});

test("a placeholder leaves open only what it hides", async () => {
  const files = eksctl({
    availabilityZones: ["${REGION}a"],
    managedNodeGroups: [{ name: "a", labels: { team: "${TEAM}" } }],
  });
  expect(await takers(files, selecting({ team: "x", [ZONE]: "eu-west-1a" }))).toEqual(["a?"]);
  expect(await takers(files, selecting({ other: "x" }))).toEqual([]);
});

test("a Fargate profile takes the pods that it selects and can run", async () => {
  const files = eksctl({
    fargateProfiles: [{ name: "f", selectors: [{ namespace: "team-*", labels: { app: "a?p" } }] }],
  });
  const inTeam = { metadata: { namespace: "team-a" } };
  expect(await takers(files, {}, inTeam)).toEqual(["f"]);
  expect(await takers(files, {})).toEqual([]);
  expect(await takers(files, { hostNetwork: true }, inTeam)).toEqual([]);
  expect(await takers(files, requesting({ cpu: 17 }), inTeam)).toEqual([]);
});

test("Auto Mode brings its two pools unless they are turned off", async () => {
  expect(await takers(eksctl({ autoModeConfig: { enabled: true } }), {})).toEqual(["general-purpose"]);
  expect(await poolsIn(eksctl({ autoModeConfig: { enabled: true, nodePools: [] } }))).toEqual({});
});

test("kOps groups by role, with the Cluster's subnets and kubelet", async () => {
  const kops = (kind, name, spec) => object("kops.k8s.io/v1alpha2", kind, name, { spec });
  const pools = await poolsIn({
    "kops.yaml": [
      kops("Cluster", "c", {
        subnets: [{ name: "private", zone: "us-east-1c" }],
        kubelet: { nodeLabels: { shared: "yes" } },
        containerd: { nvidiaGPU: { enabled: true } },
      }),
      kops("InstanceGroup", "control", { role: "Master" }),
      kops("InstanceGroup", "bastion", { role: "Bastion" }),
      kops("InstanceGroup", "gpu", {
        role: "Node",
        machineType: "g5.xlarge",
        subnets: ["private"],
        taints: ["a:NoSchedule", "b=c:d"],
      }),
    ],
  });
  expect(Object.keys(pools)).toEqual(["control", "gpu"]);
  expect(pools.control).toMatchObject({ maxNodes: 1, taints: ["node-role.kubernetes.io/control-plane:NoSchedule"] });
  expect(pools.gpu).toMatchObject({
    maxNodes: 2,
    zones: ["us-east-1c"],
    taints: ["a:NoSchedule", "nvidia.com/gpu:NoSchedule"],
    labels: { shared: ["yes"], "kops.k8s.io/gpu": ["1"], "node-role.kubernetes.io/node": [""] },
  });
});

test("kind taints its control plane unless that is the only node, and reads kubeadm patches", async () => {
  const kind = (nodes) => ({ "kind.yaml": { apiVersion: "kind.x-k8s.io/v1alpha4", kind: "Cluster", nodes } });
  const patch = "kind: JoinConfiguration\nnodeRegistration:\n  kubeletExtraArgs: {node-labels: 'edge=true,a=b'}";
  const three = kind([
    { role: "control-plane" },
    { role: "worker" },
    { role: "worker", kubeadmConfigPatches: [patch] },
  ]);
  expect(await takers(kind(undefined), {})).toEqual(["kind-control-plane"]);
  expect(await takers(three, {})).toEqual(["kind-worker", "kind-worker2"]);
  expect(await takers(three, selecting({ edge: "true" }))).toEqual(["kind-worker2"]);
});

test("an Autopilot node shows that GKE makes pools by itself", async () => {
  expect(await takers({ "snapshot.yaml": node("gk3-prod-pool-1-abcd") }, selecting({ a: "b" }))).toEqual([
    "auto-created?",
  ]);
});

test.each([
  null,
  7,
  "text",
  [],
  [null],
  [{ name: [], labels: [1], taints: 3, selectors: "x", subnets: {} }],
  { a: null },
])("groups of the wrong shape, %j, do not stop the run", async (odd) => {
  const pools = await poolsIn(
    eksctl({ nodeGroups: odd, fargateProfiles: odd, vpc: odd, managedNodeGroups: [{ name: "a" }] }),
  );
  expect(pools.a.maxNodes).toBe(2);
});
