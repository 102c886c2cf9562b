// The tables of kinds and fields against the server's own OpenAPI document. CONTROL_PLANE_VERSION picks the server.
import { afterAll, beforeAll, expect, test } from "vitest";
import { ControlPlane } from "../../../scripts/control-plane.ts";
import { CONTROL_PLANE_VERSION } from "../../../scripts/tools.ts";
import { lifetimeOf } from "../../../src/apiserver/versions/field-lifetimes.ts";
import { minorOf } from "../../../src/apiserver/versions/server-version.ts";
import { apisServedBy } from "../../../src/kube/api-lifetimes.ts";
import { apiSchema } from "../../../src/kube/schema.ts";

const minor = minorOf(CONTROL_PLANE_VERSION);
let plane;
beforeAll(async () => {
  plane = await ControlPlane.start();
});
afterAll(() => plane?.stop());
const get = async (path) => (await plane.api("GET", path)).body;

test("the linter knows which kinds the server has", async () => {
  const { groups } = await get("/apis");
  const versions = ["v1", ...groups.flatMap((group) => group.versions.map(({ groupVersion }) => groupVersion))];
  const served = [];
  for (const version of versions.filter((it) => !it.includes("beta"))) {
    const { resources } = await get(version === "v1" ? "/api/v1" : `/apis/${version}`);
    served.push(...resources.filter(({ name }) => !name.includes("/")).map(({ kind }) => `${version} ${kind}`));
  }
  expect(
    apisServedBy(minor)
      .map(({ apiVersion, kind }) => `${apiVersion} ${kind}`)
      .sort(),
  ).toEqual(served.sort());
});

test("the linter knows which fields the server has", async () => {
  const { definitions } = await get("/openapi/v2");
  const wrong = new Set();
  const seen = new Set();
  function compare(type, schema) {
    const name = (schema?.items ?? schema?.additionalProperties ?? schema)?.$ref?.split("/").at(-1);
    const [fields, properties] = [apiSchema.types[type], definitions[name]?.properties];
    if (!fields || !properties || seen.has(name)) return;
    seen.add(name);
    for (const field of new Set([...Object.keys(fields), ...Object.keys(properties)])) {
      const lifetime = lifetimeOf(type, field);
      const expected = lifetime ? minor >= lifetime.since && minor <= lifetime.until : field in fields;
      if (field === "status") continue;
      if (expected !== field in properties) wrong.add(`${type}.${field}`);
      compare(fields[field]?.replace(/^(\[\]|\{\})+/, ""), properties[field]);
    }
  }
  for (const [name, definition] of Object.entries(definitions)) {
    for (const { group, version, kind } of definition["x-kubernetes-group-version-kind"] ?? [])
      compare(apiSchema.kinds[group ? `${group}/${version}` : version]?.[kind]?.type, { $ref: name });
  }
  expect(seen.size).toBeGreaterThan(200);
  expect([...wrong]).toEqual([]);
});
