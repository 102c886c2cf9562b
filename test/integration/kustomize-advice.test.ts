import { expect, it } from "vitest";
import { configMap, deployment, object } from "../support/objects.ts";
import { brief, lintFiles } from "../support/project.ts";
import { groupsOf, needing } from "../support/rendering.ts";
import { custom, helmRelease } from "../support/roots.ts";

const built = (kustomization, files) =>
  lintFiles({ "kustomization.yaml": { resources: ["web.yaml"], ...kustomization }, ...files });
const generating = (name) => ({ configMapGenerator: [{ name, literals: ["a=b"] }] });

it("points at a file that defines what is missing and is not listed", async () => {
  const files = { "web.yaml": needing("web", "settings"), "settings.yaml": configMap("settings") };
  const [finding] = (await built({ namespace: "shop" }, files)).findings;
  expect(finding.help).toBe("add this under resources in kustomization.yaml:\n- settings.yaml");
  expect(finding.related).toMatchObject([{ file: "settings.yaml" }]);
  expect(brief(await built({ namespace: "shop", resources: ["web.yaml", "settings.yaml"] }, files))).toEqual([]);
});

it("does not credit an operator with a Secret whose producer is not listed", async () => {
  const report = await built(
    {},
    {
      "web.yaml": [helmRelease("web", { values: { existingSecret: "web-login" } }), custom("Cache.example.com", "web")],
      "login.yaml": custom("ExternalSecret.external-secrets.io", "web-login"),
    },
  );
  expect(brief(report)).toEqual(["warning missing-secret HelmRelease/web"]);
});

it("offers a generator's name without its hash", async () => {
  const report = await built(generating("web-config"), { "web.yaml": needing("web", "web-conf") });
  expect(report.findings).toMatchObject([{ help: 'did you mean "web-config"?' }]);
});

it("reports values that a HelmRelease takes from a generated name that is not rewritten", async () => {
  const release = helmRelease("db", { valuesFrom: [{ kind: "ConfigMap", name: "values" }] });
  const report = await built(generating("values"), { "web.yaml": release });
  expect(brief(report)).toEqual(["error missing-configmap HelmRelease/db"]);
});

it.each([
  [{ patchs: [] }, 'a kustomization has no field "patchs"', "write patches"],
  [
    { configMapGenerator: [{ name: "c", behavior: "merge" }] },
    "no base has an object c for this generator to merge into or replace",
    "remove behavior",
  ],
  [{ resources: ["webs.yaml"] }, "webs.yaml does not exist", 'did you mean "web.yaml"?'],
  [{ patches: [{ path: "patch.yaml" }] }, "a patch is for Deployment api, which is not in the build", "give the patch"],
])("says plainly why %j does not build", async (kustomization, cause, help) => {
  const patch = object("apps/v1", "Deployment", "api", { spec: { replicas: 2 } });
  const { findings } = await built(kustomization, { "web.yaml": deployment("web"), "patch.yaml": patch });
  expect(findings).toMatchObject([{ message: `kustomize build fails: ${cause}`, help: expect.stringContaining(help) }]);
});

it("takes overlays of one base for one cluster where the config file does", async () => {
  const files = {
    "base/kustomization.yaml": { resources: ["web.yaml"] },
    "base/web.yaml": deployment("web"),
    "tenants/a/kustomization.yaml": { resources: ["../../base"], namespace: "a" },
    "tenants/b/kustomization.yaml": { resources: ["../../base"], namespace: "b" },
  };
  expect(groupsOf(await lintFiles(files))).toEqual([["tenants/a"], ["tenants/b"]]);
  const config = { ".k8s-placement-lint.yaml": { clusters: { prod: { paths: ["tenants"] } } } };
  expect(groupsOf(await lintFiles({ ...files, ...config }))).toEqual([["tenants/a", "tenants/b"]]);
});
