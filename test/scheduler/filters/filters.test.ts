import { expect, test } from "vitest";
import { container, deployment, node, object } from "../../support/objects.ts";
import * as s from "../../support/placement.ts";

const { HOST, ZONE } = s;
const two = [s.inZone("a", "z1", { labels: { disk: "ssd", generation: "7" } }), s.inZone("b", "z2")];
const withB = (fields) => [two[0], s.inZone("b", "z2", fields)];
const namespace = (name, labels) => object("v1", "Namespace", name, { metadata: { labels } });
const byName = (...names) => ({
  matchFields: names.map((name) => ({ key: "metadata.name", operator: "In", values: [name] })),
});
const iscsi = (readOnly) => ({
  volumes: [{ name: "d", iscsi: { iqn: "iqn.2001-04.example:a", targetPortal: "t", lun: 0, readOnly } }],
});
const sidecar = (fields) => container({ name: "side", restartPolicy: "Always", ...fields });
const requests = (cpu) => ({ resources: { requests: { cpu } } });

const fitting = async (podSpec, snapshot) => (await s.explained(deployment("web", podSpec), { snapshot })).workloads[0];

test.each([
  ["a cordon", {}, withB({ unschedulable: true }), "a"],
  ["a cordon that is tolerated", { tolerations: [{ operator: "Exists" }] }, withB({ unschedulable: true }), "a b"],
  ["PreferNoSchedule", {}, withB({ taints: [s.taint("k", "v", "PreferNoSchedule")] }), "a b"],
  [
    "a toleration of another value",
    { tolerations: [{ key: "k", value: "w" }] },
    withB({ taints: [s.taint("k", "v")] }),
    "a",
  ],
  ["a condition whose taint is not set yet", {}, withB({ conditions: [{ type: "Ready", status: "False" }] }), "a"],
  ["NotIn on a missing label", s.nodeTerms(s.expression("disk", "NotIn", "ssd")), two, "b"],
  ["Gt", s.nodeTerms(s.expression("generation", "Gt", "6")), two, "a"],
  ["an empty term beside another", s.nodeTerms({}, s.expression("disk", "Exists")), two, "a"],
  ["a label named constructor", s.nodeTerms(s.expression("constructor", "DoesNotExist")), two, "a b"],
  ["a host port", s.hostPort(80), [two, s.running("x", "a", s.hostPort(80, { hostIP: "10.0.0.1" }))], "b"],
  [
    "a host port of another protocol",
    s.hostPort(80, { protocol: "UDP" }),
    [two, s.running("x", "a", s.hostPort(80))],
    "a b",
  ],
  ["hostNetwork", { hostNetwork: true, ...s.hostPort(undefined) }, [two, s.running("x", "a", s.hostPort(80))], "b"],
  ["what already runs", s.cpu("2"), [two, s.running("x", "a", s.cpu("2100m"))], "b"],
  ["a finished pod", s.cpu("2"), [two, s.running("x", "a", s.cpu("4"), { status: { phase: "Succeeded" } })], "a b"],
  [
    "a sidecar before an init container",
    { initContainers: [sidecar(requests("1")), container({ name: "init", ...requests("3500m") })] },
    withB({ allocatable: { cpu: "5" } }),
    "b",
  ],
  ["an inline disk", iscsi(false), [two, s.running("x", "a", iscsi(true))], "b"],
  ["a bound volume", s.mounting("c"), [two, s.bound("c", [ZONE, "z2"])], "b"],
  [
    "a volume's zone label",
    s.mounting("c"),
    [two, node("c"), s.bound("c", undefined, { metadata: { labels: { [ZONE]: "z1__z3" } } })],
    "a c",
  ],
  [
    "allowedTopologies",
    s.mounting("c"),
    [
      two,
      s.claim("c", { storageClassName: "k" }),
      s.storageClass("k", { allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: ["z1"] }] }] }),
    ],
    "a",
  ],
  [
    "a free local volume",
    s.mounting("c"),
    [
      two,
      s.claim("c", { storageClassName: "k" }),
      s.manualClass("k"),
      s.volume("v", [HOST, "b"], { storageClassName: "k" }),
    ],
    "b",
  ],
  [
    "the attach limit",
    s.mounting("c"),
    [
      two,
      s.bound("c"),
      s.bound("d"),
      s.running("x", "a", s.mounting("d")),
      object("storage.k8s.io/v1", "CSINode", "a", {
        spec: { drivers: [{ name: "disk.example.com", allocatable: { count: 1 } }] },
      }),
    ],
    "b",
  ],
  ["skew", s.spread("x", ZONE), [two, s.running("x", "a"), s.running("x", "a", {}, { metadata: { name: "x2" } })], "b"],
  ["skew that the pod does not add to", s.spread("x", ZONE), [two, s.running("x", "a")], "a b"],
  ["affinity", s.near(s.term("x", ZONE)), [two, s.running("x", "b")], "b"],
  ["affinity of the first pod of a group", s.near(s.term("web", "disk")), two, "a"],
  ["anti-affinity", s.apart(s.term("x")), [two, s.running("x", "b")], "a"],
  ["another pod's anti-affinity", {}, [two, s.running("x", "b", s.apart(s.term("web", ZONE)))], "a"],
  [
    "a negative namespace selector, which the scheduler takes to match every namespace",
    s.apart(s.term("x", HOST, { namespaceSelector: s.expression("audited", "DoesNotExist") })),
    [two, namespace("billing", { audited: "yes" }), s.running("x", "b", {}, { metadata: { namespace: "billing" } })],
    "a",
  ],
  [
    "the same selector on a running pod, which it does not",
    {},
    [
      two,
      namespace("default", { audited: "yes" }),
      s.running("x", "b", s.apart(s.term("web", HOST, { namespaceSelector: s.expression("audited", "DoesNotExist") }))),
    ],
    "a b",
  ],
  [
    "a RuntimeClass",
    { runtimeClassName: "r" },
    [
      two,
      object("node.k8s.io/v1", "RuntimeClass", "r", { handler: "r", scheduling: { nodeSelector: { disk: "ssd" } } }),
    ],
    "a",
  ],
  ["nodeName, which passes a NoSchedule taint", { nodeName: "b" }, withB({ taints: [s.taint("k", "v")] }), "b"],
])("%s", async (_, podSpec, snapshot, expected) => {
  const { nodes } = await fitting(podSpec, snapshot);
  expect(nodes.flatMap(({ name, fits }) => (fits ? name : [])).join(" ")).toBe(expected);
});

test.each([
  [
    s.cpu("9"),
    [s.nodes(10), node("t", { taints: [s.taint("k")] }), node("u", { taints: [s.taint("k")] })],
    "0/12 nodes are available: 10 Insufficient cpu, 2 node(s) had untolerated taint(s).",
  ],
  [
    { ...s.cpu("9"), ...s.nodeTerms(byName("a")) },
    two,
    "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) didn't satisfy plugin(s) [NodeAffinity].",
  ],
  [s.nodeTerms(byName("a", "b")), two, "0/2 nodes are available: pod affinity terms conflict."],
  [
    s.spread("web", "rack"),
    two,
    "0/2 nodes are available: 2 node(s) didn't match pod topology spread constraints (missing required label).",
  ],
  [
    s.mounting("c"),
    [
      withB({ unschedulable: true }),
      s.claim("c", { storageClassName: "k" }),
      s.manualClass("k", { volumeBindingMode: "Immediate" }),
    ],
    "0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims.",
  ],
])("the scheduler's message %#", async (podSpec, snapshot, kubernetes) => {
  expect(await fitting(podSpec, snapshot)).toMatchObject({ verdict: "unschedulable", kubernetes });
});
