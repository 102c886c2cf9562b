import { afterAll, beforeAll, expect, test } from "vitest";
import { IS_SCHEMA_VERSION } from "../../../scripts/tools.ts";
import { ControlPlane, waitFor } from "../../../scripts/control-plane.ts";
import { brief, lintFiles } from "../../support/project.ts";
import { create, detect, inParallel, readObjects, refusalOf, shareOf, Tally, urlOf } from "./harness.ts";
import { mutationsOf } from "./mutations.ts";

const seeds = readObjects("seeds.yaml");
const [definition] = readObjects("widget.yaml");
let plane;

beforeAll(async () => {
  // The rules on references cover a missing ServiceAccount or class.
  const apiServerFlags = ["--disable-admission-plugins=ServiceAccount"];
  plane = await ControlPlane.start({ apiServerFlags });
  await create(plane, definition);
  await waitFor("the CRD", async () => !(await refusalOf(plane, seeds.at(-1))));
});
afterAll(() => plane?.stop());

/** The pod and the claims that a controller would make of an object that was accepted. */
function offspringOf({ kind, spec }) {
  const template = (kind === "CronJob" ? spec.jobTemplate.spec : spec)?.template;
  if (!template) return [];
  const claims = (spec.volumeClaimTemplates ?? []).map((claim) => ({ name: claim?.metadata?.name, spec: claim?.spec }));
  const volumes = [...(template.spec?.volumes ?? []), ...claims.map(({ name }) => ({ name, emptyDir: {} }))];
  return [
    { apiVersion: "v1", kind: "Pod", metadata: { name: "made" }, spec: { ...template.spec, volumes } },
    ...claims.map(({ spec }) => ({
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: "made" },
      spec,
    })),
  ];
}

async function verdictOn(object) {
  const refusal = await refusalOf(plane, object);
  if (refusal) return refusal;
  return (await Promise.all(offspringOf(object).map((made) => refusalOf(plane, made)))).find(Boolean);
}

test("the seeds are valid for the server and for the linter", async () => {
  for (const seed of seeds) {
    expect(await verdictOn(seed)).toBeUndefined();
    expect(detect([seed], [definition])).toEqual([]);
  }
});

test("objects with one field changed are refused as the server refuses them", async () => {
  const tally = new Tally();
  await inParallel(shareOf(seeds.flatMap(mutationsOf), 1500), async ({ title, make }) => {
    const refusal = await verdictOn(make());
    if (!/RuntimeClass "other" not found|no PriorityClass with name|when serviceAccountName is not set$/.test(refusal))
      tally.add(title, refusal, detect([make()], [definition]));
  });
  tally.print("creates");
  expect(tally.falseErrors).toEqual([]);
  expect(tally.misses.length / tally.refused).toBeLessThan(0.02);
  expect(tally.misquoted.length / tally.refused).toBeLessThan(0.05);
});

test("updates are refused as the server refuses them, and its defaults are no change", async () => {
  await create(plane, { apiVersion: "v1", kind: "Namespace", metadata: { name: "live" } });
  const stored = seeds.filter(
    ({ kind, metadata }) =>
      !/^(LimitRange|ResourceQuota|Widget)$/.test(kind) && !/^(volumes|placement)$/.test(metadata.name),
  );
  const cases = stored
    .flatMap(mutationsOf)
    .filter(({ title }) => !/remove|rename|metadata|null|\[\]|\{\}|""/.test(title));
  const live = new Map();
  for (const seed of stored) {
    live.set(seed, await create(plane, seed, "live"));
    expect(detect([seed], [live.get(seed)], "live")).toEqual([]);
  }
  const tally = new Tally();
  await inParallel(shareOf(cases, 1200), async ({ title, seed, make }) => {
    if (detect([make()]).length > 0) return;
    const old = live.get(seed);
    const { status, body } = await plane.api(
      "PUT",
      `${urlOf(seed, "live")}/${seed.metadata.name}?dryRun=All`,
      overlay(old, make()),
    );
    tally.add(title, status === 200 ? undefined : body.message, detect([make()], [old], "live"));
  });
  tally.print("updates");
  expect(tally.falseErrors).toEqual([]);
  expect(tally.misses.length / tally.refused).toBeLessThan(0.3);
});

/** What an apply sends when the manifest removes nothing. */
function overlay(live, manifest) {
  if (typeof manifest !== "object" || typeof live !== "object") return manifest;
  if (Array.isArray(manifest))
    return Array.from({ length: Math.max(manifest.length, live.length) }, (_, i) =>
      i < manifest.length ? overlay(live[i], manifest[i]) : live[i],
    );
  return {
    ...live,
    ...Object.fromEntries(Object.entries(manifest).map(([key, value]) => [key, overlay(live[key], value)])),
  };
}

const CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\n";
const POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n    ";

// What kubectl does with a null has changed between versions, and the linter follows the newest.
test
  .runIf(IS_SCHEMA_VERSION)
  .each([
    `${CONFIG_MAP}metadata: {name: a, labels: {b: null}}\ndata: {a: null}`,
    `${CONFIG_MAP}metadata: {name: a}\ndat: null`,
    `${CONFIG_MAP}metadata: {name: a}\ndata: {port: 80}`,
    `${CONFIG_MAP}metadata: {generateName: a-}`,
    `${POD}args: [a, null]`,
    `${POD}env: [null]`,
    `${POD}env: [{name: a, value: no}]`,
    `${POD}ports: [{containerPort: 80.0}]`,
    `${POD}resources: {limits: {cpu: null, memory: 1e9}, requests: {cpu: 0.5}}`,
    "apiVersion: apps/v1\nkind: Deploymnet\nmetadata: {name: a}",
    "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: a}",
  ])("kubectl apply agrees on %j", async (text) => {
  const { status, stderr } = plane.kubectl(["apply", "--dry-run=server", "-f", "-"], text);
  const report = await lintFiles({ "a.yaml": text });
  const errors = report.findings.filter(({ severity }) => severity === "error");
  expect(errors.length, `${stderr} ${brief(report)}`).toBe(status === 0 ? 0 : 1);
  for (const { kubernetes } of errors) expect(stderr).toContain(kubernetes);
});
