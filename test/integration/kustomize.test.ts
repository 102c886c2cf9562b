import { readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { dump } from "js-yaml";
import { describe, expect, it, onTestFinished } from "vitest";
import { toolFolder } from "../../scripts/tools.ts";
import { lint } from "../../src/index.ts";
import { commitAll } from "../support/git.ts";
import { configMap, deployment, secret } from "../support/objects.ts";
import { brief, lintFiles, project } from "../support/project.ts";
import { chartFile, groupsOf, needing, places, usePath } from "../support/rendering.ts";

const BASE = { "base/kustomization.yaml": { resources: ["web.yaml"] }, "base/web.yaml": deployment("web") };

async function placesIn(files, options = {}) {
  const cwd = project(files);
  return places(await lint({ cwd, ...options }), cwd);
}

/** A server on loopback that gives one ConfigMap and counts its requests. */
async function serveConfigMap(name) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end(dump(configMap(name)));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}/x.yaml`, requests };
}

describe("roots", () => {
  const overlays = {
    ...BASE,
    "base/web.yaml": needing("web", "settings"),
    "overlays/dev/kustomization.yaml": { resources: ["../../base"], namespace: "dev" },
    "overlays/test/kustomization.yaml": { resources: ["../../base"], namePrefix: "test-" },
    "overlays/prod/kustomization.yaml": { resources: ["../../base"], configMapGenerator: [{ name: "settings" }] },
  };

  it("reports a fault in a base once, with the overlays that have it", async () => {
    const report = await lintFiles(overlays);
    expect(groupsOf(report)).toEqual([["overlays/dev"], ["overlays/prod"], ["overlays/test"]]);
    expect(report.findings).toMatchObject([{ file: "base/web.yaml", roots: ["overlays/dev", "overlays/test"] }]);
  });

  it("builds with kubectl where there is no kustomize", async () => {
    usePath(toolFolder("controlPlane"));
    expect(brief(await lintFiles(overlays))).toEqual(["error missing-configmap Deployment/web"]);
  });

  it("reaches a base above the working directory", async () => {
    const report = await lint({ cwd: join(project(overlays), "overlays/dev") });
    expect(report.findings).toMatchObject([{ rule: "missing-configmap", file: "../../base/web.yaml" }]);
  });

  it("does not count a file that the kustomization forgot to list", async () => {
    const report = await lintFiles({ ...BASE, "base/web.yaml": needing("web", "c"), "base/c.yaml": configMap("c") });
    expect(brief(report)).toEqual(["error missing-configmap Deployment/web"]);
    expect(report.skipped).toEqual([{ file: "base/c.yaml", reason: "the kustomization in base does not list it" }]);
  });
});

describe("a finding points at", () => {
  const patch = {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "web" },
    spec: { template: { spec: { containers: [{ name: "app", envFrom: [{ configMapRef: { name: "gone" } }] }] } } },
  };
  const overlay = (fields) => ({
    ...BASE,
    "prod/kustomization.yaml": { resources: ["../base"], namePrefix: "p-", ...fields },
  });

  it("the patch file that set the field", async () => {
    const files = { ...overlay({ patches: [{ path: "patch.yaml" }] }), "prod/patch.yaml": patch };
    expect(await placesIn(files)).toEqual(["missing-configmap prod/patch.yaml: name: gone"]);
  });

  it("the line inside an inline patch", async () => {
    const files = overlay({ patches: [{ patch: dump(patch) }] });
    expect(await placesIn(files)).toEqual(["missing-configmap prod/kustomization.yaml: name: gone"]);
  });

  it("the value of a JSON patch", async () => {
    const operation = { op: "add", path: "/spec/template/spec/serviceAccountName", value: "runner" };
    const files = overlay({ patches: [{ target: { kind: "Deployment" }, patch: dump([operation]) }] });
    expect(await placesIn(files)).toEqual(["missing-service-account prod/kustomization.yaml: value: runner"]);
  });

  it("the base, when a patch only moves the container down the list", async () => {
    const sidecar = { ...patch, spec: { template: { spec: { containers: [{ name: "proxy", image: "proxy:1" }] } } } };
    const files = {
      ...overlay({ patches: [{ patch: dump(sidecar) }] }),
      "base/web.yaml": [deployment("web-2"), needing("web", "gone")],
    };
    expect(await placesIn(files)).toEqual(["missing-configmap base/web.yaml: name: gone"]);
  });

  it("the component that patched it", async () => {
    const component = {
      apiVersion: "kustomize.config.k8s.io/v1alpha1",
      kind: "Component",
      patches: [{ path: "p.yaml" }],
    };
    const files = {
      ...overlay({ components: ["../extra"] }),
      "extra/kustomization.yaml": component,
      "extra/p.yaml": patch,
    };
    expect(await placesIn(files)).toEqual(["missing-configmap extra/p.yaml: name: gone"]);
  });

  it("the generator", async () => {
    const found = await placesIn(overlay({ configMapGenerator: [{ name: "fine" }, { name: "Not_Valid" }] }));
    expect(found).toEqual(["invalid-manifest prod/kustomization.yaml: - name: Not_Valid"]);
  });
});

describe("a failed build", () => {
  it.each([
    ["a missing file", { resources: ["web.yaml", "gone.yaml"] }, "- gone.yaml", "gone.yaml does not exist"],
    [
      "a JSON patch",
      {
        resources: ["web.yaml"],
        patches: [{ target: { kind: "Deployment" }, patch: "- op: replace\n  path: /a/b\n  value: 1\n" }],
      },
      "path: /a/b",
      "missing path",
    ],
    ["a cycle", { resources: ["../base"] }, "- ../base", "cycle detected"],
    ["an unknown field", { resources: ["web.yaml"], resorces: [] }, "resorces: []", 'no field "resorces"'],
  ])("for %s is an error at its line", async (_, kustomization, line, cause) => {
    const cwd = project({ ...BASE, "base/kustomization.yaml": kustomization });
    const report = await lint({ cwd });
    expect(places(report, cwd)).toEqual([`parse-error base/kustomization.yaml: ${line}`]);
    expect(report.findings[0].message).toContain(cause);
  });

  it("points at the patch that matches nothing", async () => {
    const files = {
      ...BASE,
      "p/kustomization.yaml": { resources: ["../base"], patches: [{ path: "x.yaml" }] },
      "p/x.yaml": deployment("wbe"),
    };
    expect(await placesIn(files)).toEqual(["parse-error p/x.yaml: name: wbe"]);
  });

  it.each([
    { "kustomization.yaml": { secretGenerator: [{ name: "a", literals: ["hunter2"] }] } },
    { "kustomization.yaml": "secretGenerator: [{name: Not_Valid, literals: [a=hunter2]}]\n" },
    {
      "kustomization.yaml": { secretGenerator: [{ name: "a", envs: ["e"] }] },
      e: Buffer.from("a=hunter2\xff", "latin1"),
    },
    { "kustomization.yaml": { patches: [{ patch: "kind: Secret\nstringData: {a: hunter2" }] } },
    { "kustomization.yaml": { patches: [{ patch: dump(secret("absent", { a: "hunter2" })) }] } },
    {
      "kustomization.yaml": { resources: ["s.yaml"] },
      "s.yaml": "kind: Secret\nmetadata: {name: s}\nstringData: {a: *hunter2}\n",
    },
  ])("never shows a Secret's value (%#)", async (files) => {
    const report = await lintFiles(files);
    expect(report.summary.errors).toBe(1);
    expect(JSON.stringify(report)).not.toMatch(/hunter2|104 117 110/);
  });
});

describe("what is left out", () => {
  it("a remote file at any depth, until --allow-remote", async () => {
    const { url, requests } = await serveConfigMap("settings");
    const files = {
      "base/kustomization.yaml": { Resources: ["web.yaml", url] },
      "base/web.yaml": needing("web", "settings"),
      "prod/kustomization.yaml": { resources: ["../base"] },
    };
    expect(brief(await lintFiles(files)).sort()).toEqual([
      "warning missing-configmap Deployment/web",
      "warning unchecked",
    ]);
    expect(requests).toEqual([]);
    expect(brief(await lintFiles(files, { allowRemote: true }))).toEqual([]);
    expect(requests).toEqual(["/x.yaml"]);
  });

  it.each([
    (url) => ({ patches: [{ path: url }] }),
    (url) => ({ patchesStrategicMerge: [url] }),
    (url) => ({ configMapGenerator: [{ name: "a", files: [`key=${url}`] }] }),
    (url) => ({
      transformers: [dump({ apiVersion: "builtin", kind: "PatchTransformer", metadata: { name: "a" }, path: url })],
    }),
  ])("a URL in another field (%#)", async (fields) => {
    const { url, requests } = await serveConfigMap("a");
    const report = await lintFiles({ ...BASE, "base/kustomization.yaml": { resources: ["web.yaml"], ...fields(url) } });
    expect(brief(report)).toEqual(["warning unchecked"]);
    expect(requests).toEqual([]);
  });

  it("a plugin, while built-in transformers still run", async () => {
    const prefixer = {
      apiVersion: "builtin",
      kind: "PrefixTransformer",
      metadata: { name: "p" },
      prefix: "p-",
      fieldSpecs: [{ path: "metadata/name" }],
    };
    const report = await lintFiles({
      "kustomization.yaml": { resources: ["web.yaml"], generators: ["ksops.yaml"], transformers: ["prefix.yaml"] },
      "web.yaml": needing("web", "c"),
      "prefix.yaml": prefixer,
      "ksops.yaml": { apiVersion: "viaduct.ai/v1", kind: "ksops", metadata: { name: "s" } },
    });
    expect(brief(report).sort()).toEqual(["warning missing-configmap Deployment/p-web", "warning unchecked"]);
  });

  it("a link out of the repository", async () => {
    const outside = project({ "o.yaml": needing("outsider", "c") });
    const cwd = project({ ...BASE, "base/kustomization.yaml": { resources: ["web.yaml", "link"] } });
    symlinkSync(join(outside, "o.yaml"), join(cwd, "base/link"));
    commitAll(cwd);
    const report = await lint({ cwd, applier: "flux" });
    expect(report.findings.map(({ message }) => message)).toEqual([
      "link was not checked, because it is outside the repository",
    ]);
  });

  it("a remote chart, while one in the repository is rendered, and nothing is written", async () => {
    const cwd = project({
      "kustomization.yaml": {
        helmCharts: [
          { name: "web", valuesInline: { config: "gone" } },
          { name: "db", repo: "https://charts.example.com" },
        ],
      },
      "charts/web/Chart.yaml": chartFile("web"),
      "charts/web/templates/web.yaml": dump(needing("web", "NAME")).replace("NAME", "{{ .Values.config }}"),
    });
    const before = readdirSync(cwd, { recursive: true });
    expect(places(await lint({ cwd }), cwd)).toEqual(["missing-configmap kustomization.yaml: config: gone"]);
    expect(readdirSync(cwd, { recursive: true })).toEqual(before);
  });
});

it("lets a remote chart's values name a generated ConfigMap without its hash", async () => {
  const valuesInline = { extraVolumes: ["pages", "absent"].map((name) => ({ name, configMap: { name } })) };
  const helmCharts = [{ name: "db", repo: "https://charts.example.com", valuesInline }];
  const { findings } = await lintFiles({
    "kustomization.yaml": { helmCharts, configMapGenerator: [{ name: "pages" }] },
  });
  expect(findings.map(({ target }) => target.name)).toEqual(["absent"]);
});

it("builds a Component alone only when it is named", async () => {
  const component = { apiVersion: "kustomize.config.k8s.io/v1alpha1", kind: "Component" };
  const files = {
    "adds/kustomization.yaml": { ...component, resources: ["w.yaml"] },
    "adds/w.yaml": needing("w", "c"),
    "patches/kustomization.yaml": { ...component, patches: [{ patch: dump(deployment("w")) }] },
  };
  expect(brief(await lintFiles(files))).toEqual([]);
  expect(brief(await lintFiles(files, { paths: ["adds"] }))).toEqual(["error missing-configmap Deployment/w"]);
  expect(brief(await lintFiles(files, { paths: ["patches"] }))).toEqual(["warning unchecked"]);
});

it("pairs plain directories with the overlays that they are named after", async () => {
  const overlay = { resources: ["../../base"] };
  const files = { ...BASE, "web/dev/kustomization.yaml": overlay, "web/prod/kustomization.yaml": overlay };
  const report = await lintFiles({
    ...files,
    "config/dev/c.yaml": configMap("c"),
    "config/prod/c.yaml": configMap("c"),
  });
  expect(groupsOf(report)).toEqual([
    ["config/dev", "web/dev"],
    ["config/prod", "web/prod"],
  ]);
});

it("lints a named directory that the kustomization above it leaves out", async () => {
  const files = { ...BASE, "base/web.yaml": needing("web", "c"), "base/setup/c.yaml": configMap("c") };
  expect(brief(await lintFiles(files, { paths: ["base/setup", "base"] }))).toEqual([]);
});
