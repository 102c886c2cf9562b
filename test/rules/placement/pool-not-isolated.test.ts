import { describe, expect, test } from "vitest";
import { deployment, node } from "../../support/objects.ts";
import * as s from "../../support/placement.ts";

const builds = { name: "builds", labels: { group: "builds" }, taints: ["only=builds:NoSchedule"], maxNodes: 2 };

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
