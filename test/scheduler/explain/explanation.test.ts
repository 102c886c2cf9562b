import { describe, expect, test } from "vitest";
import { Cluster } from "../../../src/cluster/cluster.ts";
import { fixedOrigin } from "../../../src/kube/origin.ts";
import { createResource } from "../../../src/kube/resource.ts";
import { builtInWorkload } from "../../../src/kube/workload.ts";
import { DEFAULT_SETTINGS } from "../../../src/model/settings.ts";
import { ObjectStore } from "../../../src/model/store.ts";
import { prettyExplanation } from "../../../src/report/explain.ts";
import { isPermanentlyUnschedulable } from "../../../src/scheduler/simulate/permanently-unschedulable.ts";
import { deployment, node } from "../../support/objects.ts";
import * as s from "../../support/placement.ts";

const builds = { name: "builds", labels: { group: "builds" }, taints: ["only=builds:NoSchedule"], maxNodes: 2 };

describe("explain", () => {
  const manifests = [
    deployment("web", s.cpu("3"), { replicas: 3 }),
    deployment("ci", { nodeSelector: { group: "builds" } }),
  ];
  const input = { snapshot: s.nodes(2), pools: [builds] };

  test("gives each node and pool", async () => {
    const { workloads, pools } = await s.explained(manifests, { ...input, resource: "deployment/web" });
    expect(workloads).toMatchObject([
      {
        resource: { kind: "Deployment", namespace: "default", name: "web" },
        verdict: "schedulable",
        replicas: 3,
        placed: 2,
        nodes: [{ name: "n1", fits: true, reasons: [] }, { name: "n2" }],
        pools: [{ name: "builds", fits: false, reasons: ["node(s) had untolerated taint(s)"] }],
      },
    ]);
    expect(pools).toMatchObject([
      { name: "builds", file: ".k8s-placement-lint.yaml", line: 2, labels: { group: ["builds"] } },
    ]);
  });

  test("prints like nodes as one column", async () => {
    expect(prettyExplanation(await s.explained(manifests, input))).toContain(
      [
        "workload                placed  n1 +1     pool builds",
        "Deployment default/web  2/3     fits      taint",
        "Deployment default/ci   0/1     selector  taint",
      ].join("\n"),
    );
  });

  test("does not call a pod schedulable on no evidence", async () => {
    expect((await s.explained(deployment("web"))).workloads[0].verdict).toBe("unknown");
  });

  test("refuses a name that is not in the input", async () => {
    await expect(s.explained(manifests, { resource: "Deployment/wbe" })).rejects.toThrow(
      "did you mean Deployment/web?",
    );
  });
});

describe("pool-not-isolated", () => {
  const tolerations = [{ key: "only", operator: "Exists" }];
  const pools = [{ name: "general" }, builds];

  test.each([
    ["tolerates and is not pinned", deployment("ci", { tolerations }), pools, ["note pool-not-isolated Deployment/ci"]],
    ["is pinned", deployment("ci", { tolerations, nodeSelector: { group: "builds" } }), pools, []],
    ["is a DaemonSet", deployment("ci", { tolerations }, { kind: "DaemonSet" }), pools, []],
    ["the pool is not dedicated", deployment("ci", { tolerations }), [pools[0], { ...builds, dedicated: false }], []],
    ["the pool has no taint", deployment("ci"), [{ name: "p", dedicated: true }], ["note pool-not-isolated"]],
  ])("%s", async (_, manifest, nodePools, expected) => {
    expect(await s.found(manifest, { pools: nodePools })).toEqual(expected);
  });

  test("a node has lost its pool's taint", async () => {
    const { first } = await s.check(deployment("web"), {
      pools,
      snapshot: [node("a", { labels: { group: "builds" } })],
    });
    expect(first.help).toContain("kubectl taint node a only=builds:NoSchedule");
  });
});

test.each([
  ["a label that no node has", { nodeSelector: { a: "b" } }, [node("a")], true],
  ["a lasting taint", {}, [node("a", { taints: [s.taint("k")] })], true],
  ["sheer size", s.cpu("5"), [node("a")], true],
  ["a full node", s.cpu("4"), [node("a"), s.running("x", "a", s.cpu("4"))], false],
  ["a sick node", {}, [node("a", { unschedulable: true, conditions: [{ type: "Ready", status: "Unknown" }] })], false],
  ["no node at all", {}, [], false],
])("isPermanentlyUnschedulable: %s", (_, podSpec, objects, expected) => {
  const origin = fixedOrigin({ file: "a", line: 1, column: 1 });
  const read = (value, source) => createResource(value, { origin, source, namespace: "default" });
  const store = new ObjectStore(objects.map((value) => read(value, "snapshot")));
  const snapshot = { objects: store, listed: new Set(["Node"]), unlisted: new Map() };
  const cluster = new Cluster({ roots: [], settings: DEFAULT_SETTINGS, snapshot });
  expect(isPermanentlyUnschedulable(cluster, builtInWorkload(read(deployment("web", podSpec), "manifest")))).toBe(
    expected,
  );
});
