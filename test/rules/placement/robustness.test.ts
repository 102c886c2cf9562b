// Random small clusters, for what must hold of every answer.
import fc from "fast-check";
import { expect, test } from "vitest";
import { deployment, node } from "../../support/objects.ts";
import * as s from "../../support/placement.ts";

const amounts = (most) => fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 2, maxLength: most });

function canPack(pods, free) {
  const [pod, ...rest] = pods;
  return pod === undefined || free.some((room, i) => room >= pod && canPack(rest, free.with(i, room - pod)));
}

test("workloads give an error exactly when no packing exists", async () => {
  const property = fc.asyncProperty(amounts(5), amounts(3), async (pods, sizes) => {
    const snapshot = sizes.map((cpu, i) => node(`n${i}`, { allocatable: { cpu } }));
    const manifests = pods.map((cpu, i) => deployment(`w${i}`, s.cpu(cpu), { kind: "ReplicaSet" }));
    const { summary } = await s.check(manifests, { snapshot });
    expect(summary.errors > 0).toBe(!canPack(pods, sizes));
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
}, 60_000);

test("odd pod specs never make a rule throw", async () => {
  const parts = [
    s.cpu("3"),
    s.hostPort(80),
    s.mounting("c"),
    s.near(s.term("a"), {}),
    s.near(s.term("b", s.ZONE)),
    s.apart(s.term("a", "${KEY}")),
    s.spread("a", s.ZONE, { minDomains: 3 }),
    s.nodeTerms({ matchExpressions: [{}] }, s.expression("n", "Gt", "x")),
    { nodeName: "a" },
    { nodeSelector: { ["__proto__"]: "x" } },
    { tolerations: "${TOLERATIONS}" },
    { volumes: [{ name: "e", ephemeral: { volumeClaimTemplate: {} } }] },
  ];
  const podSpec = fc.subarray(parts, { maxLength: 3 }).map((chosen) => Object.assign({}, ...chosen));
  const kind = fc.constantFrom("Deployment", "StatefulSet", "DaemonSet");
  const workload = (name) =>
    fc
      .tuple(podSpec, kind)
      .map(([spec, kind]) => deployment(name, spec, { kind, ...(kind !== "DaemonSet" && { replicas: 2 }) }));
  const bare = { apiVersion: "v1", kind: "Node", metadata: { name: "bare" } };
  const input = fc.record({
    snapshot: fc.constantFrom(undefined, [
      s.inZone("a", "z1"),
      bare,
      s.bound("c", [s.ZONE, "z1"]),
      s.running("a", "a"),
    ]),
    pools: fc.constantFrom(undefined, [{ name: "p", zones: ["z1", "z2"], allocatable: { cpu: "4" }, maxNodes: 2 }]),
    without: fc.constantFrom(undefined, [`${s.ZONE}=z1`]),
  });
  const property = fc.asyncProperty(workload("a"), workload("b"), input, async (a, b, options) => {
    const { findings } = await s.check([a, b], options);
    expect(
      findings.filter(
        ({ message, help, label }) => !help || /undefined|NaN|Infinity/.test([message, help, label].join()),
      ),
    ).toEqual([]);
    expect((await s.explained([a, b], options)).workloads.length).toBeGreaterThanOrEqual(2);
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
}, 60_000);
