import { describe, expect, it } from "vitest";
import { lint } from "../../../src/index.ts";
import { remove, repository } from "../../support/changes.ts";
import { configMap, deployment, object } from "../../support/objects.ts";
import { brief, lintFiles } from "../../support/project.ts";
import { fluxKustomization } from "../../support/rendering.ts";
import { claim, custom, helmRelease, web } from "../../support/roots.ts";

const lintAll = (objects, live) => lintFiles({ "a.yaml": objects, ...(live && { "snapshot.yaml": live }) });
const first = async (...objects) => (await lintAll(objects)).findings[0];

it("offers the key that has one word more, before one that is spelt alike", async () => {
  const finding = await first(
    configMap("c", { "jwt256.key": "", "jwt256.key.pub": "" }),
    web("ConfigMap", "c", "jwt256.pub"),
  );
  expect(finding.help).toBe('did you mean "jwt256.key.pub"?');
});

it("lists the few names that there are where none is near", async () => {
  const finding = await first(configMap("mail"), configMap("theme"), web("ConfigMap", "database"));
  expect(finding.details).toEqual(["the namespace has ConfigMap mail and theme"]);
});

it("shows the line that puts the object in another namespace", async () => {
  const finding = await first(configMap("c", {}, { namespace: "demo" }), web("ConfigMap", "c"));
  expect(finding.related[0].excerpt).toBe("  namespace: demo");
});

it.each([
  ["default", "warning"],
  ["other", "error"],
])("takes a k3s HelmChart into %s for a remote chart", async (targetNamespace, severity) => {
  const chart = custom("HelmChart.helm.cattle.io", "db", { targetNamespace }, { namespace: "kube-system" });
  expect((await first(chart, web("Secret", "login"))).severity).toBe(severity);
});

it.each([
  ["BucketPolicy.example.com", [], "warning"],
  ["BackendTLSPolicy.gateway.networking.k8s.io", [], "error"],
  ["Database.example.com", [object("v1", "Secret", "db-login")], "warning"],
])("judges a Secret that is named after a %s", async (type, stub, severity) => {
  expect((await first(custom(type, "db"), ...stub, web("Secret", "db-login", "key"))).severity).toBe(severity);
});

it("reports a new object in a namespace that is being deleted", async () => {
  const live = (phase) => [object("v1", "Namespace", "shop", { status: { phase } })];
  const objects = [configMap("c", {}, { namespace: "shop" })];
  expect(brief(await lintAll(objects, live("Terminating")))).toEqual(["error missing-namespace ConfigMap/c"]);
  expect(brief(await lintAll(objects, live("Active")))).toEqual([]);
});

it("refuses a named file that is a bare array of objects", async () => {
  const files = { "a.json": JSON.stringify([configMap("c")]), "b.json": "[1]" };
  expect(brief(await lintFiles(files, { paths: ["a.json", "b.json"] }))).toEqual(["error invalid-manifest"]);
});

it("does not credit an operator with a claim that a chart's values name and the change deletes", async () => {
  const cwd = repository({
    "a.yaml": [helmRelease("web", { values: { existingClaim: "web-data" } }), custom("Cache.example.com", "web")],
    "claim.yaml": claim("web-data"),
  });
  remove(cwd, "claim.yaml");
  expect(brief(await lint({ cwd, base: "HEAD" }))).toEqual(["error missing-pvc HelmRelease/web"]);
});

describe("what Flux itself refers to", () => {
  const release = (entry) => helmRelease("db", { valuesFrom: [{ kind: "ConfigMap", name: "db-values", ...entry }] });
  const live = [configMap("other", {}, { namespace: "default" })];

  it("is missing where a snapshot or a near name shows it", async () => {
    expect(brief(await lintAll([release()]))).toEqual([]);
    expect(brief(await lintAll([configMap("db-value"), release()]))).toEqual([
      "warning missing-configmap HelmRelease/db",
    ]);
    expect(brief(await lintAll([release({ optional: true })], live))).toEqual([]);
    expect(brief(await lintAll([release()], live))).toEqual(["error missing-configmap HelmRelease/db"]);
  });

  it.each([
    ["web", []],
    ["api", ["warning dangling-reference Kustomization/shop"]],
  ])("includes a health check of %s", async (name, expected) => {
    const healthChecks = [{ apiVersion: "apps/v1", kind: "Deployment", name, namespace: "shop" }];
    const report = await lintFiles({
      "a.yaml": fluxKustomization("shop", "./shop", { healthChecks }),
      "shop/web.yaml": deployment("web", {}, { metadata: { namespace: "shop" } }),
    });
    expect(brief(report)).toEqual(expected);
  });

  it("is an error where a HelmRelease depends on the name of a Kustomization", async () => {
    const report = await lintFiles({
      "a.yaml": [fluxKustomization("infra", "./infra"), helmRelease("db", { dependsOn: [{ name: "infra" }] })],
      "infra/c.yaml": configMap("c", {}, { namespace: "shop" }),
    });
    expect(brief(report)).toEqual(["error apply-order HelmRelease/db"]);
  });
});
