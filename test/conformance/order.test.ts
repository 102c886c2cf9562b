// Applies each case with the real kubectl or Helm, and compares what happens with the linter's verdict.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { ControlPlane } from "../../scripts/control-plane.ts";
import { toolFolder } from "../../scripts/tools.ts";
import { lint } from "../../src/index.ts";
import { configMap, deployment, job, object, pod } from "../support/objects.ts";
import { project } from "../support/project.ts";
import { account, custom, definition, namespace } from "../support/roots.ts";

let plane;
let renderers;
beforeAll(async () => {
  renderers = toolFolder("renderers");
  vi.stubEnv("PATH", `${renderers}:${process.env.PATH}`);
  plane = await ControlPlane.start();
  // No controller manager runs here to make it.
  plane.kubectl(["create", "serviceaccount", "default"]);
});
afterAll(() => plane?.stop());

async function orderErrors(cwd, options) {
  const { findings } = await lint({ cwd, ...options });
  return findings.filter(({ rule, severity }) => rule === "apply-order" && severity === "error");
}

const tenant = (name) => configMap("settings", {}, { namespace: name });
const runtimeClass = (name) => object("node.k8s.io/v1", "RuntimeClass", name, { handler: "runc" });
const priorityClass = (name) => object("scheduling.k8s.io/v1", "PriorityClass", name, { value: 1 });

// prettier-ignore
test.each([
  ["a Namespace that sorts last", true, { "10.yaml": tenant("k1"), "2.yaml": namespace("k1") }],
  ["a Namespace in a directory that sorts first", false, { "a/ns.yaml": namespace("k2"), "a-b.yaml": tenant("k2") }],
  ["a Pod before its ServiceAccount", true, { "a.yaml": [pod("k3", { serviceAccountName: "k3" }), account("k3")] }],
  ["a Pod before its PriorityClass", true, { "a.yaml": [pod("k4", { priorityClassName: "k4" }), priorityClass("k4")] }],
  ["a Pod before its RuntimeClass", true, { "a.yaml": [pod("k5", { runtimeClassName: "k5" }), runtimeClass("k5")] }],
  ["a Deployment before its ServiceAccount", false, { "a.yaml": [deployment("k6", { serviceAccountName: "k6" }), account("k6")] }],
  ["a CRD before its resource", true, { "a.yaml": definition("Kettle"), "b.yaml": custom("Kettle.example.com", "k7") }],
])("kubectl, %s", async (_, fails, files) => {
  const cwd = project(files);
  const errors = await orderErrors(cwd);
  const { status, stderr } = plane.kubectl(["apply", "-R", "-f", cwd]);
  expect([status !== 0, errors.length]).toEqual([fails, fails ? 1 : 0]);
  for (const { kubernetes } of errors) expect(stderr).toContain(kubernetes);
});

async function install(name, files, releaseNamespace = "default") {
  const cwd = project({ "Chart.yaml": { apiVersion: "v2", name, version: "1.0.0" }, ...files });
  const errors = await orderErrors(cwd, { namespace: releaseNamespace });
  const env = { HOME: project({}), KUBECONFIG: plane.kubeconfig };
  const args = ["install", name, cwd, "--namespace", releaseNamespace, "--timeout", "5s"];
  return { errors, ...spawnSync(join(renderers, "helm"), args, { env, encoding: "utf8" }) };
}

// prettier-ignore
test.each([
  ["a CRD in templates/", true, "h1", { "templates/a.yaml": [definition("Helmet"), custom("Helmet.example.com", "h1")] }],
  ["a CRD in crds/", false, "h2", { "crds/a.yaml": definition("Hammer"), "templates/a.yaml": object("example.com/v1", "Hammer", "h2") }],
  ["the release's own Namespace", true, "h3", { "templates/a.yaml": [namespace("h3"), tenant("h3")] }, "h3"],
  ["another Namespace, written last", false, "h4", { "templates/a.yaml": [tenant("h4"), namespace("h4")] }],
  ["a Pod written after its RuntimeClass", true, "h5", { "templates/a.yaml": [runtimeClass("h5"), pod("h5", { runtimeClassName: "h5" })] }],
])("Helm, %s", async (_, fails, name, files, releaseNamespace) => {
  const { errors, status, stderr } = await install(name, files, releaseNamespace);
  expect([status !== 0, errors.length], stderr).toEqual([fails, fails ? 1 : 0]);
  for (const { kubernetes } of errors) expect(stderr).toContain(kubernetes);
});

const hook = (weight) => ({ annotations: { "helm.sh/hook": "pre-install", "helm.sh/hook-weight": weight } });

// With no kubelet every hook Job times out. What differs is whether its ServiceAccount was there while Helm waited.
test.each([
  ["an ordinary object", true, "ordinary", undefined],
  ["a hook whose name sorts later", true, "zz-late", hook("0")],
  ["a hook of a lower weight", false, "zz-light", hook("-1")],
])("Helm, a hook whose ServiceAccount is %s", async (_, deadlocks, name, metadata) => {
  const migrate = job(`migrate-${name}`, { serviceAccountName: name }, { metadata: hook("0") });
  const { errors, stderr } = await install(name, { "templates/a.yaml": [account(name, metadata), migrate] });
  const exists = (...object) => plane.kubectl(["get", ...object]).status === 0;
  expect(stderr).toContain("failed pre-install");
  expect([exists("job", `migrate-${name}`), exists("serviceaccount", name), errors.length]).toEqual([
    true,
    !deadlocks,
    deadlocks ? 1 : 0,
  ]);
});
