import { describe, expect, test } from "vitest";
import { deployment, job, node, object } from "../../support/objects.ts";
import * as s from "../../support/placement.ts";

const { check, found, HOST, ZONE } = s;
const app = (name, replicas, podSpec, spec) =>
  deployment(name, podSpec, { replicas, strategy: { type: "Recreate" }, ...spec });
const daemon = (name, podSpec) => deployment(name, podSpec, { kind: "DaemonSet" });
const ERROR = ["error replicas-unplaceable Deployment/web"];
const WARNING = ["warning replicas-unplaceable Deployment/web"];
const onePerNode = s.apart(s.term("web"));

describe("replicas-unplaceable", () => {
  test("says how many fit", async () => {
    const { brief, first } = await check(app("web", 5, s.cpu("2")), { snapshot: s.nodes(2) });
    expect(brief).toEqual(ERROR);
    expect(first.message).toBe("only 4 of the 5 replicas of Deployment default/web fit");
    expect(first.kubernetes).toBe("0/2 nodes are available: 2 Insufficient cpu.");
  });

  test("offers nodeTaintsPolicy when a tainted node holds a spread back", async () => {
    const snapshot = [s.nodes(2), node("cp", { taints: [s.taint("cp")] })];
    expect((await check(app("web", 3, s.spread("web", HOST)), { snapshot })).first.help).toContain(
      "nodeTaintsPolicy: Honor",
    );
    expect(await found(app("web", 3, s.spread("web", HOST, { nodeTaintsPolicy: "Honor" })), { snapshot })).toEqual([]);
  });

  test.each([
    [{ maxNodes: 3 }, onePerNode, []],
    [{ maxNodes: 2 }, onePerNode, ERROR],
    [{ zones: ["a", "b"] }, s.apart(s.term("web", ZONE)), ERROR],
    [{ zones: ["a", "b", "c"], maxNodes: 3 }, s.apart(s.term("web", ZONE)), []],
    [{}, s.apart(s.term("web", ZONE)), []],
    [{ zones: ["a", "b"] }, s.spread("web", ZONE, { minDomains: 3 }), ERROR],
    [{ zones: ["a", "b", "c"] }, s.spread("web", ZONE, { minDomains: 3 }), []],
    [{ allocatable: { cpu: "4" }, maxNodes: 1 }, s.cpu("1500m"), ERROR],
  ])("three replicas on the pool %j", async (pool, podSpec, expected) => {
    expect(await found(app("web", 3, podSpec), { pools: [{ name: "p", ...pool }] })).toEqual(expected);
  });

  test("an autoscaler's minimum counts and its maximum warns", async () => {
    const scaler = (minReplicas, maxReplicas) =>
      object("autoscaling/v2", "HorizontalPodAutoscaler", "web", {
        spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, minReplicas, maxReplicas },
      });
    const scaled = (min, max) => found([app("web", 1, onePerNode), scaler(min, max)], { snapshot: s.nodes(2) });
    expect([await scaled(3, 3), await scaled(2, 3), await scaled(1, 2)]).toEqual([ERROR, WARNING, []]);
  });

  test("is a warning where another order would do", async () => {
    const snapshot = [node("small", { allocatable: { cpu: "1" } }), node("large")];
    const gathered = (replicas) =>
      found(app("web", replicas, { ...s.cpu("1"), ...s.near(s.term("web")) }), { snapshot });
    expect([await gathered(4), await gathered(5)]).toEqual([WARNING, ERROR]);
  });

  test("is a warning too where the usual order would do and another would not", async () => {
    const snapshot = [node("large"), node("small", { allocatable: { cpu: "1" } })];
    expect(await found(app("web", 2, { ...s.cpu("1"), ...s.near(s.term("web")) }), { snapshot })).toEqual(WARNING);
  });

  test("each ordinal has its own claim", async () => {
    const volumeClaimTemplates = [{ metadata: { name: "data" }, spec: s.claimSpec({ storageClassName: "k" }) }];
    const set = deployment("db", {}, { kind: "StatefulSet", replicas: 2, volumeClaimTemplates });
    const expected = ["error replicas-unplaceable StatefulSet/db"];
    expect(
      await found(set, { snapshot: [s.inZone("a", "z1"), s.storageClass("k"), s.bound("data-db-1", [ZONE, "z2"])] }),
    ).toEqual(expected);
    const disks = (...names) => [
      s.nodes(2),
      s.manualClass("k"),
      names.map((name) => s.volume(name, [HOST, name], { storageClassName: "k" })),
    ];
    expect(await found(set, { snapshot: disks("n1") })).toEqual(expected);
    expect(await found(set, { snapshot: disks("n1", "n2") })).toEqual([]);
  });

  test("a companion is in no more places than it has replicas", async () => {
    const web = app("web", 3, { affinity: { ...onePerNode.affinity, ...s.near(s.term("cache")).affinity } });
    const beside = (replicas) =>
      found([web, app("cache", replicas, s.apart(s.term("cache")))], { snapshot: s.nodes(3) });
    expect([await beside(3), await beside(2)]).toEqual([[], ERROR]);
  });

  test("needs no cluster to see a contradiction", async () => {
    expect(await found([s.claim("c", { accessModes: ["ReadWriteOncePod"] }), app("web", 2, s.mounting("c"))])).toEqual(
      ERROR,
    );
    expect(await found(app("web", 2, { nodeSelector: { [HOST]: "a" }, ...s.hostPort(80) }))).toEqual(ERROR);
    expect(await found(app("web", 2, { nodeSelector: { [ZONE]: "a" }, ...s.apart(s.term("web", ZONE)) }))).toEqual(
      ERROR,
    );
    expect(await found(app("web", 1_000_000, onePerNode))).toEqual([]);
  });

  test("a Job's pods take turns", async () => {
    const batch = job("batch", s.cpu("3"), { parallelism: 2 });
    expect(await found(batch, { snapshot: s.nodes(1) })).toEqual(["warning replicas-unplaceable Job/batch"]);
  });

  test("a workload does not compete with its own pods", async () => {
    const snapshot = [s.nodes(2), s.running("web", "n1", s.cpu("3")), s.running("web", "n2", s.cpu("3"))];
    expect(await found(app("web", 2, s.cpu("4")), { snapshot })).toEqual([]);
  });
});

describe("DaemonSets", () => {
  const snapshot = [
    node("a"),
    node("b", { allocatable: { cpu: "1" }, unschedulable: true }),
    node("c", { taints: [s.taint("k")] }),
  ];

  test.each([
    [s.cpu("1"), []],
    [s.cpu("2"), ["error replicas-unplaceable DaemonSet/agent"]],
    [s.cpu("5"), ["error unschedulable DaemonSet/agent"]],
    [{ nodeSelector: { [HOST]: "c" } }, ["warning daemonset-no-nodes DaemonSet/agent"]],
  ])("%j", async (podSpec, expected) => {
    expect(await found(daemon("agent", podSpec), { snapshot })).toEqual(expected);
  });
});

describe("capacity-exceeded", () => {
  const severities = async (manifests, options) =>
    (await found(manifests, options)).map((line) => line.split(" ", 2).join(" "));
  const SURE = ["error capacity-exceeded"];
  const tiered = (name) => {
    const workload = app(name, 6, s.apart({ topologyKey: HOST, labelSelector: { matchLabels: { tier: "edge" } } }));
    workload.spec.template.metadata.labels.tier = "edge";
    return workload;
  };

  test.each([
    ["fit", [app("a", 2, s.cpu("2")), app("b", 2, s.cpu("2"))], 2, []],
    ["too much in all", [app("a", 2, s.cpu("3")), app("b", 2, s.cpu("2"))], 2, SURE],
    ["no packing", [app("a", 1, s.cpu("2500m")), app("b", 1, s.cpu("2600m")), app("c", 1, s.cpu("2700m"))], 2, SURE],
    [
      "only the scheduler's order",
      [app("a", 2, s.cpu("2")), app("b", 1, s.cpu("3"))],
      2,
      ["warning capacity-exceeded"],
    ],
    ["one port", [app("a", 7, s.hostPort(80)), app("b", 7, s.hostPort(80))], 12, SURE],
    ["anti-affinity", [tiered("a"), tiered("b")], 11, SURE],
    ["a DaemonSet's share", [app("a", 1, s.cpu("3")), daemon("d", s.cpu("2"))], 2, SURE],
    ["two DaemonSets", [daemon("c", s.hostPort(80)), daemon("d", s.hostPort(80))], 2, SURE],
    ["a Job, which ends", [app("a", 1, s.cpu("3")), job("j", s.cpu("3"))], 1, []],
  ])("%s", async (_, manifests, count, expected) => {
    expect(await severities(manifests, { snapshot: s.nodes(count) })).toEqual(expected);
  });

  test("a pool grows to its maximum", async () => {
    const on = (maxNodes) =>
      severities([app("a", 2, s.cpu("3")), app("b", 2, s.cpu("3"))], {
        pools: [{ name: "p", allocatable: { cpu: "4" }, maxNodes }],
      });
    expect([await on(3), await on(4), await on(undefined)]).toEqual([SURE, [], []]);
  });
});
