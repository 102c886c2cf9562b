import { expect, test } from "vitest";
import { node, object } from "../support/objects.ts";
import { ARCH, INSTANCE_TYPE, poolsIn, requesting, requiring, selecting, takers, ZONE } from "./support.ts";

const AWS = "karpenter.k8s.aws/instance-";
const GPU = { "nvidia.com/gpu": 1 };
const need = (key, operator, ...values) => ({ key, operator, values });

function nodePool(requirements, { kind = "EC2NodeClass", labels, spec, status, ...rest } = {}) {
  const template = { metadata: { labels }, spec: { nodeClassRef: { kind, name: "default" }, requirements, ...rest } };
  return object("karpenter.sh/v1", "NodePool", "p", { spec: { template, ...spec }, status });
}

const general = [
  need(`${AWS}category`, "In", "c", "m"),
  need(`${AWS}generation`, "Gt", "4"),
  need(ARCH, "In", "amd64"),
];

test.each([
  ["an open well-known key", [], selecting({ [`${AWS}family`]: "m7g", "karpenter.sh/capacity-type": "spot" }), "p"],
  ["an undeclared custom key", [], selecting({ team: "a" }), ""],
  ["the absence of a custom key", [], requiring(need("team", "NotIn", "a")), "p"],
  ["a value that Exists leaves open", [need("team", "Exists")], selecting({ team: "a" }), "p"],
  ["a value that NotIn bars", [need("team", "NotIn", "a")], selecting({ team: "a" }), ""],
  [
    "a value outside two requirements",
    [need("team", "In", "a", "b"), need("team", "NotIn", "b")],
    selecting({ team: "b" }),
    "",
  ],
  ["a capacity type in EKS's spelling", [], selecting({ "karpenter.sh/capacity-type": "SPOT" }), ""],
  ["an unlisted zone", [], selecting({ [ZONE]: "eu-west-1a" }), "p?"],
  ["a CSI zone outside the list", [need(ZONE, "In", "a")], selecting({ "topology.ebs.csi.aws.com/zone": "b" }), ""],
  ["an old generation", general, selecting({ [`${AWS}generation`]: "4" }), ""],
  ["the bound of Gte", [need(`${AWS}generation`, "Gte", "4")], selecting({ [`${AWS}generation`]: "4" }), "p"],
  ["a type within the requirements", general, selecting({ [INSTANCE_TYPE]: "m6i.large" }), "p"],
  ["a type of another category", general, selecting({ [INSTANCE_TYPE]: "r6i.large" }), ""],
  ["a family of another architecture", general, selecting({ [`${AWS}family`]: "m7g" }), ""],
  ["a type too small for it", [], requesting({ cpu: 4 }, selecting({ [INSTANCE_TYPE]: "m5.large" })), ""],
  ["a type and another architecture", [], selecting({ [INSTANCE_TYPE]: "m5.large", [ARCH]: "arm64" }), ""],
  ["the architecture of no listed type", [need(INSTANCE_TYPE, "In", "m5.large")], selecting({ [ARCH]: "arm64" }), ""],
  ["a GPU of general machines", general, requesting(GPU), ""],
  ["a GPU label of general machines", general, selecting({ [`${AWS}gpu-name`]: "t4" }), ""],
  ["a GPU of a GPU family", [need(`${AWS}family`, "In", "g5")], requesting(GPU), "p"],
  ["a device that Karpenter cannot foresee", [], requesting({ "example.com/fpga": 1 }), "p?"],
  ["more CPU than the largest", [need(`${AWS}cpu`, "In", "4", "8")], requesting({ cpu: 8 }), ""],
  ["more CPU than the largest size", [need(`${AWS}size`, "In", "large", "xlarge")], requesting({ cpu: 6 }), ""],
  [
    "anything of a pool that contradicts itself",
    [need(INSTANCE_TYPE, "In", "m5.large"), need(ARCH, "In", "arm64")],
    {},
    "",
  ],
])("a pod that asks for %s", async (_, requirements, pod, expected) => {
  expect((await takers({ "pool.yaml": nodePool(requirements) }, pod)).join()).toBe(expected);
});

test("each provider has its own well-known keys", async () => {
  const keys = [`${AWS}cpu`, "eks.amazonaws.com/instance-cpu", "karpenter.azure.com/sku-cpu"];
  for (const [i, kind] of ["EC2NodeClass", "NodeClass", "AKSNodeClass"].entries()) {
    for (const [j, key] of keys.entries()) {
      expect(await takers({ "pool.yaml": nodePool([], { kind }) }, selecting({ [key]: "4" }))).toEqual(
        i === j ? ["p"] : [],
      );
    }
  }
});

test("startup taints need no toleration, nor does the taint of a device that the pod requests", async () => {
  const taints = [{ key: "nvidia.com/gpu", effect: "NoSchedule" }];
  expect(await takers({ "pool.yaml": nodePool([], { startupTaints: taints }) }, {})).toEqual(["p"]);
  expect(await takers({ "pool.yaml": nodePool([], { taints }) }, {})).toEqual([]);
  expect(await takers({ "pool.yaml": nodePool([], { taints }) }, requesting(GPU))).toEqual(["p"]);
});

test("limits and static replicas cap a pool", async () => {
  expect(await takers({ "pool.yaml": nodePool([], { spec: { limits: { cpu: 4 } } }) }, requesting({ cpu: 5 }))).toEqual(
    [],
  );
  expect((await poolsIn({ "pool.yaml": nodePool([], { spec: { replicas: 2 } }) })).p.maxNodes).toBe(2);
});

test("a snapshot gives a pool its nodes, its subnets' zones and its health", async () => {
  const member = node("n", { labels: { "karpenter.sh/nodepool": "p" } });
  const nodeClass = (name) =>
    object("karpenter.k8s.aws/v1", "EC2NodeClass", name, { status: { subnets: [{ zone: "a" }] } });
  const notReady = { conditions: [{ type: "Ready", status: "False" }] };
  expect((await poolsIn({ "snapshot.yaml": [member, nodePool([]), nodeClass("default")] })).p).toMatchObject({
    nodes: ["n"],
    zones: ["a"],
  });
  expect(await takers({ "snapshot.yaml": [member, nodePool([], { status: notReady })] }, {})).toEqual([]);
  expect(await takers({ "snapshot.yaml": [member, nodePool([]), nodeClass("other")] }, {})).toEqual([]);
});

test("a Provisioner is read as a NodePool is", async () => {
  const old = object("karpenter.sh/v1alpha5", "Provisioner", "old", { spec: { labels: { team: "a" } } });
  expect(await takers({ "pool.yaml": old }, selecting({ team: "a" }))).toEqual(["old"]);
});
