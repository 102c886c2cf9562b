import { expect, test } from "vitest";
import { builtInWorkload } from "../../../src/kube/workload.ts";
import { isPermanentlyUnschedulable } from "../../../src/scheduler/index.ts";
import { deployment, node } from "../../support/objects.ts";
import * as s from "../../support/placement.ts";
import { clusterOf, resource } from "../../support/roots.ts";

test.each([
  ["a label that no node has", { nodeSelector: { a: "b" } }, [node("a")], true],
  ["a lasting taint", {}, [node("a", { taints: [s.taint("k")] })], true],
  ["sheer size", s.cpu("5"), [node("a")], true],
  ["a full node", s.cpu("4"), [node("a"), s.running("x", "a", s.cpu("4"))], false],
  [
    "an unavailable node",
    {},
    [node("a", { unschedulable: true, conditions: [{ type: "Ready", status: "Unknown" }] })],
    false,
  ],
  ["no node at all", {}, [], false],
])("isPermanentlyUnschedulable: %s", (_, podSpec, objects, expected) => {
  const cluster = clusterOf([], { live: objects, listed: ["Node"] });
  expect(isPermanentlyUnschedulable(cluster, builtInWorkload(resource(deployment("web", podSpec))))).toBe(expected);
});
