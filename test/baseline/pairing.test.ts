import { expect, it } from "vitest";
import { groupIntoClusterPairs } from "../../src/baseline/pairing.ts";
import { DEFAULT_SETTINGS } from "../../src/model/settings.ts";
import { deployment } from "../support/objects.ts";
import { root } from "../support/roots.ts";

it("pairs two roots of one name each with its own earlier self", () => {
  const revision = () => ({
    settings: DEFAULT_SETTINGS,
    roots: ["dev", "prod"].map((it) => root("kubectl", [deployment("web"), deployment(it)], { name: "." })),
  });
  const namesIn = ({ roots }) => roots.flatMap(({ resources }) => resources.map(({ name }) => name)).join();
  const clusters = groupIntoClusterPairs(revision(), revision());
  expect(clusters.map((it) => [namesIn(it), namesIn(it.before)])).toEqual([
    ["web,dev", "web,dev"],
    ["web,prod", "web,prod"],
  ]);
});
