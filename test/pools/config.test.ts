import { expect, test } from "vitest";
import { node } from "../support/objects.ts";
import { ARCH, poolsIn, requesting, selecting, takers, TOLERANT, ZONE } from "./support.ts";

const config = (...nodePools) => ({ ".k8s-placement-lint.yaml": { nodePools } });
const general = config({ name: "general", labels: { tier: "app" }, zones: ["a", "b"], allocatable: { cpu: "4" } });

test.each([
  ["a declared label", selecting({ tier: "app" }), ["general"]],
  ["an undeclared label", selecting({ constructor: "x" }), []],
  ["Linux", selecting({ "kubernetes.io/os": "linux" }), ["general"]],
  ["Windows", selecting({ "beta.kubernetes.io/os": "windows" }), []],
  ["an architecture", selecting({ [ARCH]: "arm64" }), ["general?"]],
  ["a CSI zone key", selecting({ "topology.ebs.csi.aws.com/zone": "b" }), ["general"]],
  ["two zones at once", selecting({ [ZONE]: "a", "topology.gke.io/zone": "b" }), []],
  ["all of its CPU", requesting({ cpu: "4" }), ["general"]],
  ["more than its CPU", requesting({ cpu: "4001m" }), []],
  ["memory, which it leaves open", requesting({ memory: "1Ti" }), ["general"]],
  ["a GPU, which it does not list", requesting({ "nvidia.com/gpu": 1 }), []],
])("a config pool and a pod that asks for %s", async (_, pod, expected) => {
  expect(await takers(general, pod)).toEqual(expected);
});

test("both spellings of a taint keep pods off, and a startup taint does not", async () => {
  const files = config(
    { name: "text", taints: ["a=b:NoSchedule"] },
    { name: "object", taints: [{ key: "a", effect: "NoExecute" }] },
    { name: "starting", taints: ["node.cilium.io/agent-not-ready=true:NoExecute"] },
  );
  expect(await takers(files, {})).toEqual(["starting"]);
  expect(await takers(files, TOLERANT)).toEqual(["text", "object", "starting"]);
});

test("a node belongs to the pool that it resembles most, even if it has lost a label", async () => {
  const taints = [{ key: "dedicated", value: "ci", effect: "NoSchedule" }];
  const pools = await poolsIn({
    ...config(
      { name: "app", labels: { tier: "app" } },
      { name: "fast", labels: { tier: "app", disk: "ssd" } },
      { name: "ci", labels: { role: "builds" }, taints },
      { name: "named" },
    ),
    "snapshot.yaml": [
      node("plain", { labels: { tier: "app" } }),
      node("ssd", { labels: { tier: "app", disk: "ssd" } }),
      node("unlabelled", { taints }),
      node("managed", { labels: { "cloud.google.com/gke-nodepool": "named" } }),
      node("stranger", { labels: { tier: "db", disk: "ssd" } }),
    ],
  });
  expect(Object.values(pools).map(({ nodes }) => nodes)).toEqual([["plain"], ["ssd"], ["unlabelled"], ["managed"]]);
});

test("a config pool replaces a declared pool of its name", async () => {
  const machines = { apiVersion: "cluster.x-k8s.io/v1beta1", kind: "MachineDeployment", metadata: { name: "workers" } };
  expect((await poolsIn({ "md.yaml": machines })).workers.notUnderstood).toContain("Cluster API");
  expect(await takers({ "md.yaml": machines, ...config({ name: "workers" }) }, {})).toEqual(["workers"]);
});
