import { describe, expect, test } from "vitest";
import { prettyExplanation } from "../../../src/report/explain.ts";
import { deployment } from "../../support/objects.ts";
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
