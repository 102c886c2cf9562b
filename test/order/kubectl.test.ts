import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lint } from "../../src/index.ts";
import { configMap, deployment, object, pod } from "../support/objects.ts";
import { brief, lintFiles, project } from "../support/project.ts";
import { account, custom, definition, linesOf, namespace, problemsOf, root, using, web } from "../support/roots.ts";

const inShop = { namespace: "shop" };
const applied = (objects, options) => linesOf([root("kubectl", objects)], options);

test("a late Namespace fails once, with a count, and hides what would have healed", () => {
  const problems = problemsOf([
    root("kubectl", [web("ConfigMap", "a", undefined, inShop), configMap("a", {}, inShop), namespace("shop")]),
  ]);
  expect(problems).toMatchObject([
    { line: "error apply-order Deployment/web", details: ["it breaks 1 more object in the same way"] },
  ]);
});

test("what the snapshot has is not late, unless the key is new", () => {
  const objects = [web("ConfigMap", "a", "new", inShop), configMap("a", { new: "" }, inShop), namespace("shop")];
  expect(applied(objects, { live: [configMap("a", { new: "" }, inShop)] })).toEqual([]);
  expect(applied(objects, { live: [configMap("a", { old: "" }, inShop)] })).toEqual([
    "warning apply-order Deployment/web heals",
  ]);
});

test("a late ServiceAccount fails a bare Pod and heals under a controller", () => {
  const spec = using("ServiceAccount", "a");
  expect(applied([pod("p", spec), deployment("web", spec), account("a")])).toEqual([
    "error apply-order Pod/p",
    "warning apply-order Deployment/web heals",
  ]);
});

test("a CronJob and a workload with no replicas are in no hurry", () => {
  const { spec } = deployment("c", { ...using("ConfigMap", "a"), restartPolicy: "Never" });
  const cronJob = object("batch/v1", "CronJob", "c", {
    spec: { schedule: "@daily", jobTemplate: { spec: { template: spec.template } } },
  });
  expect(applied([cronJob, deployment("web", using("ConfigMap", "a"), { replicas: 0 }), configMap("a")])).toEqual([]);
});

test("a CRD must be in an earlier apply than its resources", () => {
  const [crd, widget] = [definition("Widget"), custom("Widget.example.com", "w")];
  const twice = (first, second) => linesOf([root("kubectl", [first]), root("kubectl", [second], { sequence: 1 })]);
  expect(applied([crd, widget])).toEqual(["error apply-order Widget/w"]);
  expect(applied([crd, widget], { live: [crd] })).toEqual([]);
  expect([twice(crd, widget), twice(widget, crd)]).toEqual([[], ["error apply-order Widget/w"]]);
});

test("companions that nothing orders, and the applier none, give no finding", () => {
  const objects = [configMap("a", {}, inShop), namespace("shop")];
  expect(linesOf(objects.map((one) => root("kustomize", [one])))).toEqual([]);
  expect(linesOf([root("none", objects)])).toEqual([]);
});

test("Kustomize always puts a producer after the workloads, which is no finding", () => {
  const objects = [web("Secret", "db"), custom("ExternalSecret.external-secrets.io", "db")];
  expect([linesOf([root("kustomize", objects)]), applied(objects)]).toEqual([
    [],
    ["warning apply-order Deployment/web heals"],
  ]);
});

test.each([
  [{ "m/app.yaml": configMap("a", {}, inShop), "m/namespace.yaml": namespace("shop") }, "m/00-namespace.yaml"],
  [{ "m/a/app.yaml": configMap("a", {}, inShop), "m/z/namespace.yaml": namespace("shop") }, "m/00-namespace.yaml"],
  [{ "m/00-app.yaml": configMap("a", {}, inShop), "m/2-ns.yaml": namespace("shop") }, "m/00-app-ns.yaml"],
  [
    {
      "m/00-ns.yaml": namespace("shop"),
      "m/app.yaml": web("ConfigMap", "a", undefined, inShop),
      "m/config.yaml": configMap("a", {}, inShop),
    },
    "m/app-config.yaml",
  ],
])("the rename that the help gives fixes the order (%#)", async (files, renamed) => {
  const cwd = project(files);
  const { findings } = await lint({ cwd });
  const [, , from, to] = findings[0].help.split("\n")[1].split(" ");
  expect(to).toBe(renamed);
  renameSync(join(cwd, from), join(cwd, to));
  expect(brief(await lint({ cwd }))).toEqual([]);
});

test("within a file or among arguments, the help is to move it", async () => {
  const objects = [configMap("a", {}, inShop), namespace("shop")];
  expect((await lintFiles({ "all.yaml": objects })).findings[0].help).toBe(
    "move Namespace shop above ConfigMap shop/a in all.yaml",
  );
  const report = await lintFiles({ "b.yaml": objects[0], "a.yaml": objects[1] }, { paths: ["b.yaml", "a.yaml"] });
  expect(report.findings[0].help).toBe("name a.yaml before b.yaml on the command line");
});
