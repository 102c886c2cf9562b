import { describe, expect, test } from "vitest";
import { container, deployment, node, object } from "../../support/objects.ts";
import { brief, lintFiles } from "../../support/project.ts";
import * as s from "../../support/placement.ts";

const { check, found, ZONE } = s;
const ERROR = ["error unschedulable Deployment/web"];
const WARNING = ["warning unschedulable Deployment/web"];
const web = (podSpec, spec) => deployment("web", podSpec, { strategy: { type: "Recreate" }, ...spec });
const selecting = (nodeSelector, spec) => web({ nodeSelector }, spec);

describe("the finding", () => {
  test("offers a near miss, and shows the pool's line", async () => {
    const { first } = await check(selecting({ group: "genral" }), {
      pools: [{ name: "p", labels: { group: "general" } }],
    });
    expect(first.help).toBe("did you mean group=general?\nnodeSelector:\n  group: general");
    expect(first.related).toMatchObject([{ file: ".k8s-placement-lint.yaml", message: "pool p has group=general" }]);
  });

  test("blames the taint of the nodes that the selector picks", async () => {
    const snapshot = [node("a"), node("b", { labels: { group: "x" }, taints: [s.taint("only", "x")] })];
    const { first } = await check(selecting({ group: "x" }), { snapshot });
    expect(first.label).toBe("no toleration for only=x:NoSchedule");
    expect(first.details).toEqual([
      "node a: group=x does not match",
      "node b: taint only=x:NoSchedule is not tolerated",
    ]);
  });

  test("gives the request that would fit the roomiest node", async () => {
    const snapshot = [s.nodes(2), s.running("x", "n1", s.cpu("3")), s.running("x", "n2", s.cpu("2500m"))];
    const { first } = await check(web(s.cpu("2")), { snapshot });
    expect(first.label).toContain("node n2, has 1500m free of 4");
    expect(first.help).toContain("cpu: 1500m");
  });

  test("follows a claim to its volume's zone", async () => {
    const snapshot = [s.inZone("a", "z1"), s.bound("data", [ZONE, "z2"])];
    const { first } = await check(web(s.mounting("data")), { snapshot });
    expect(first).toMatchObject({
      target: { name: "data" },
      label: `claim data is bound to volume pv-data, which needs ${ZONE}=z2`,
    });
  });

  test("names a label that a node has lost as the cause", async () => {
    const snapshot = [node("a", { labels: { "eks.amazonaws.com/nodegroup": "p" } })];
    const pool = { name: "p", labels: { group: "x" } };
    const full = await check(selecting({ group: "x" }), { snapshot, pools: [{ ...pool, maxNodes: 1 }] });
    expect(full.brief).toEqual(ERROR);
    expect(full.first.label).toBe("node a of pool p has lost the label group=x");
    expect(await found(selecting({ group: "x" }), { snapshot, pools: [pool] })).toEqual(WARNING);
  });

  test("writes its fix in HCL for Terraform", async () => {
    const main = `resource "kubernetes_pod_v1" "web" {\n metadata { name = "web" }\n spec {\n container {\n name = "a"\n image = "a"\n }\n }\n}\n`;
    const { findings } = await lintFiles({
      "main.tf": main,
      "snapshot.yaml": [node("a", { taints: [s.taint("k", "v")] })],
    });
    expect(findings[0].help).toContain('toleration {\n  key = "k"');
  });

  test("blames a sick node, not the manifest", async () => {
    const conditions = [{ type: "Ready", status: "False", message: "cni is down" }];
    const { brief, first } = await check(web(), { snapshot: [node("a", { conditions })] });
    expect(brief).toEqual(["error nodes-unavailable Deployment/web"]);
    expect(first.details).toEqual(["node a: NotReady (cni is down)"]);
    expect(await found(web(s.cpu("9")), { snapshot: [node("a", { conditions })] })).toEqual(ERROR);
  });
});

describe("only a warning", () => {
  const full = (podSpec, options) => [node("a"), s.running("x", "a", { ...s.cpu("4"), ...podSpec }, options)];
  const priority = (fields) => object("scheduling.k8s.io/v1", "PriorityClass", "high", { value: 10, ...fields });
  const urgent = web({ ...s.cpu("1"), priorityClassName: "high" });
  const managed = node("a", { labels: { "cloud.google.com/gke-nodepool": "p" } });

  test.each([
    ["no replicas", selecting({ a: "b" }, { replicas: 0 }), [node("a")], WARNING],
    ["preemption", urgent, [full(), priority()], WARNING],
    ["not with preemptionPolicy Never", urgent, [full(), priority({ preemptionPolicy: "Never" })], ERROR],
    [
      "preempting the holder of a ReadWriteOncePod claim",
      web({ ...s.mounting("c"), priorityClassName: "high" }),
      [full(s.mounting("c")), priority(), s.bound("c", undefined, { accessModes: ["ReadWriteOncePod"] })],
      WARNING,
    ],
    ["not against equals", urgent, [full({ priority: 10 }), priority()], ERROR],
    ["a Job's pod in the way", web(s.cpu("1")), full({}, { owner: "Job" }), WARNING],
    ["a managed group that could grow", web(s.cpu("1")), [managed, s.running("x", "a", s.cpu("4"))], WARNING],
    ["not if its next node would not do", web(s.cpu("5")), [managed], ERROR],
    [
      "pods that run and stay",
      selecting({ a: "b" }),
      [node("a"), selecting({ a: "b" }), s.running("web", "a")],
      WARNING,
    ],
    ["not if they are replaced", selecting({ a: "b" }), [node("a"), web(), s.running("web", "a")], ERROR],
  ])("%s", async (_, manifest, snapshot, expected) => {
    expect(await found(manifest, { snapshot })).toEqual(expected);
  });

  test("with Karpenter pools alone", async () => {
    const pool = object("karpenter.sh/v1", "NodePool", "p", { spec: { template: { spec: { requirements: [] } } } });
    expect(await found([pool, selecting({ a: "b" })])).toEqual(WARNING);
  });
});

describe("pools", () => {
  const pools = [{ name: "p", zones: ["z1"], allocatable: { cpu: "4" } }];

  test("DaemonSets take their share of a new node", async () => {
    const agent = deployment("agent", s.cpu("500m"), { kind: "DaemonSet" });
    expect(await found([web(s.cpu("3500m")), agent], { pools })).toEqual([]);
    expect(await found([web(s.cpu("3600m")), agent], { pools })).toEqual(ERROR);
  });

  test("a key that a pool leaves open is undecided, once for all who select it", async () => {
    const arm = { nodeSelector: { "kubernetes.io/arch": "arm64" } };
    expect(await found([web(arm), deployment("api", arm)], { pools })).toEqual(["warning unchecked Deployment/web"]);
  });

  test("a new node does not have the name of one that is gone", async () => {
    const snapshot = [node("a"), s.bound("data", [s.HOST, "gone"])];
    expect(await found(web(s.mounting("data")), { snapshot, pools })).toEqual(ERROR);
  });
});

describe("with no snapshot and no pool", () => {
  test("the summary says what is left", async () => {
    const { brief, summary } = await check(web({ nodeSelector: { a: "b" }, ...s.cpu("999"), ...s.near(s.term("x")) }));
    expect(brief).toEqual([]);
    expect(summary.notChecked.join()).toContain("placement, except for constraints that no node could meet");
  });

  test.each([
    [
      "a selector against an affinity",
      [web({ nodeSelector: { a: "b" }, ...s.nodeTerms(s.expression("a", "NotIn", "b")) })],
    ],
    ["an empty term", [web(s.nodeTerms({}))]],
    [
      "a selector against a volume",
      [
        s.volume("v", [ZONE, "z2"]),
        s.claim("c", { volumeName: "v" }),
        web({ nodeSelector: { [ZONE]: "z1" }, ...s.mounting("c") }),
      ],
    ],
    [
      "a volume that is too small",
      [
        s.volume("v", undefined, { capacity: { storage: "1Gi" } }),
        s.claim("c", { storageClassName: "" }),
        web(s.mounting("c")),
      ],
    ],
  ])("%s", async (_, manifests) => {
    expect(await found(manifests)).toEqual(ERROR);
  });
});

describe("affinity within an apply", () => {
  const snapshot = [node("a", { labels: { n: "a" } }), node("b", { labels: { n: "b" } })];
  const db = (podSpec) => deployment("db", podSpec, { strategy: { type: "Recreate" } });
  const nearDb = s.near(s.term("db"));

  test.each([
    ["counts", [web(nearDb), db()], []],
    ["needs its target", [web(nearDb)], ERROR],
    [
      "needs a node that both can use",
      [web({ ...nearDb, nodeSelector: { n: "a" } }), db({ nodeSelector: { n: "b" } })],
      ERROR,
    ],
    ["needs room for both", [web({ ...nearDb, ...s.cpu("3") }), db(s.cpu("3"))], ERROR],
    [
      "does not count in a circle",
      [web(nearDb), db(s.near(s.term("web")))],
      [...ERROR, "error unschedulable Deployment/db"],
    ],
  ])("%s", async (_, manifests, expected) => {
    expect(await found(manifests, { snapshot })).toEqual(expected);
  });
});

test.each([
  ["another scheduler", { schedulerName: "volcano", nodeSelector: { a: "b" } }],
  ["a gate", { schedulingGates: [{ name: "example.com/quota" }] }],
  ["a device claim", { resourceClaims: [{ name: "gpu", resourceClaimName: "gpu" }] }],
  ["a placeholder in a selector", { nodeSelector: { "kubernetes.io/os": "${OS}" } }],
  ["a placeholder in a request", { containers: [container({ resources: { requests: { cpu: "${CPU}" } } })] }],
])("%s is unchecked", async (_, podSpec) => {
  const snapshot = [node("a"), { apiVersion: "resource.k8s.io/v1", kind: "ResourceClaim", metadata: { name: "gpu" } }];
  expect(await found(web(podSpec), { snapshot })).toEqual(["warning unchecked Deployment/web"]);
});

test("room that the apply frees counts", async () => {
  const old = deployment("x", s.cpu("4"));
  const snapshot = [node("a"), old, s.running("x", "a", s.cpu("4"))];
  expect(await found([web(s.cpu("2")), deployment("x", s.cpu("4"), { replicas: 0 })], { snapshot })).toEqual([]);
  expect(await found([web(s.cpu("2"))], { snapshot })).toEqual(ERROR);
});

test("a missing claim is one finding", async () => {
  const report = await lintFiles({ "a.yaml": web(s.mounting("none")), "snapshot.yaml": [node("a")] });
  expect(brief(report)).toEqual(["error missing-pvc Deployment/web"]);
});

test("a disk that is made at once may land in a zone that the pod cannot use", async () => {
  const immediate = s.storageClass("k", { provisioner: "ebs.csi.aws.com", volumeBindingMode: "Immediate" });
  const snapshot = [s.inZone("a", "z1"), s.inZone("b", "z2"), immediate, s.claim("c", { storageClassName: "k" })];
  expect(await found(web({ ...s.mounting("c"), nodeSelector: { [ZONE]: "z1" } }), { snapshot })).toEqual(WARNING);
  expect(await found(web(s.mounting("c")), { snapshot })).toEqual([]);
});

test.each([
  ["Karpenter may add a larger one", node("a", { labels: { "karpenter.sh/nodepool": "p" } })],
  ["Fargate may make one", node("a", { labels: { "eks.amazonaws.com/compute-type": "fargate" } })],
])("a node is too small, and %s", async (_, small) => {
  expect(await found(web(s.cpu("8")), { snapshot: [small] })).toEqual(WARNING);
});

test("EKS tolerates the taint of a device that a pod requests", async () => {
  const gpu = { allocatable: { "nvidia.com/gpu": "1" }, taints: [s.taint("nvidia.com/gpu", "true")] };
  const trainer = web({ containers: [container({ resources: { limits: { "nvidia.com/gpu": 1 } } })] });
  expect(await found(trainer, { snapshot: [node("a", gpu)] })).toEqual(ERROR);
  expect(
    await found(trainer, { snapshot: [node("a", { ...gpu, labels: { "eks.amazonaws.com/nodegroup": "g" } })] }),
  ).toEqual([]);
});

test("pools that are not understood, and no other, leave placement unchecked", async () => {
  const opaque = object("cluster.x-k8s.io/v1beta1", "MachineDeployment", "workers", { spec: {} });
  const { brief, summary } = await check([opaque, selecting({ a: "b" })]);
  expect(brief).toEqual([]);
  expect(summary.notChecked.join()).toContain("placement on pool workers");
});
