// How each applier writes, with the real kubectl and Helm. Argo CD and Flux send the same requests as kubectl does.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { ControlPlane } from "../../../scripts/control-plane.ts";
import { IS_SCHEMA_VERSION, toolFolder } from "../../../scripts/tools.ts";
import { lint } from "../../../src/index.ts";
import { runCli } from "../../support/bundle.ts";
import { configMap, deployment, object } from "../../support/objects.ts";
import { claimSpec } from "../../support/placement.ts";
import { project, writeFiles } from "../../support/project.ts";

let plane;
beforeAll(async () => {
  vi.stubEnv("PATH", `${toolFolder("renderers")}:${process.env.PATH}`);
  plane = await ControlPlane.start();
});
afterAll(() => plane?.stop());

async function errorsAgainstCluster(cwd, options?) {
  const live = join(project({}), "live.json");
  runCli(["snapshot", "--output", live], { env: { KUBECONFIG: plane.kubeconfig } });
  const { findings } = await lint({ cwd, snapshot: [live], ...options });
  return findings.filter(({ rule, severity }) => rule === "invalid-manifest" && severity === "error");
}

function expectAgreement(errors, { status, stderr }, fails) {
  expect([errors.length, status !== 0]).toEqual([fails ? 1 : 0, fails]);
  if (!IS_SCHEMA_VERSION) return;
  for (const part of errors.flatMap(({ kubernetes }) => kubernetes.split(": …: "))) expect(stderr).toContain(part);
}

const underArgo = (manifest, isServerSide) =>
  project({
    "app/a.yaml": manifest,
    "argocd/app.yaml": object("argoproj.io/v1alpha1", "Application", "app", {
      spec: {
        project: "default",
        source: { repoURL: "https://git.example/a.git", path: "app" },
        destination: { server: "https://kubernetes.default.svc", namespace: "default" },
        syncPolicy: { syncOptions: isServerSide ? ["ServerSideApply=true"] : [] },
      },
    }),
  });
const apply = (manifest, isServerSide) =>
  plane.kubectl(["apply", `--server-side=${isServerSide}`, "-f", "-"], JSON.stringify(manifest));

test.each([
  [270_000, false, true],
  [270_000, true, false],
  [250_000, false, false],
])("a ConfigMap of %i bytes, server-side %s", async (size, isServerSide, fails) => {
  const manifest = configMap(`big-${size}-${isServerSide}`, { text: "x".repeat(size) });
  expectAgreement(await errorsAgainstCluster(underArgo(manifest, isServerSide)), apply(manifest, isServerSide), fails);
});

test.each([
  ["defaulted", undefined, true, true],
  ["written", { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }, true, false],
  ["half-written", { rollingUpdate: { maxSurge: 1 } }, true, false],
  ["client-side", undefined, false, false],
])("a switch to Recreate from a %s strategy", async (name, strategy, isServerSide, fails) => {
  expect(apply(deployment(name, {}, { strategy }), isServerSide).status).toBe(0);
  const manifest = deployment(name, {}, { strategy: { type: "Recreate" } });
  expectAgreement(await errorsAgainstCluster(underArgo(manifest, isServerSide)), apply(manifest, isServerSide), fails);
});

const helm = (...args) =>
  spawnSync(join(toolFolder("renderers"), "helm"), args, {
    env: { HOME: project({}), KUBECONFIG: plane.kubeconfig },
    encoding: "utf8",
  });
const chart = (version) => ({ "Chart.yaml": { apiVersion: "v2", name: "chart", version } });

test.each([
  ["default", false],
  ["kube-public", true],
])("a chart with a cluster-wide object, installed again into %s", async (namespace, fails) => {
  const cwd = project({
    ...chart("1.0.0"),
    "templates/a.yaml": object("scheduling.k8s.io/v1", "PriorityClass", "own", { value: 1 }),
  });
  expect(helm("upgrade", "--install", "agent", cwd).status).toBe(0);
  const errors = await errorsAgainstCluster(cwd, { paths: ["."], namespace });
  expectAgreement(errors, helm("upgrade", "--install", "agent", cwd, "--namespace", namespace), fails);
});

test("a chart's version in a claim template", async () => {
  const labels = { "helm.sh/chart": "chart-{{ .Chart.Version }}" };
  const volumeClaimTemplates = [{ metadata: { name: "data", labels }, spec: claimSpec({}) }];
  const set = deployment("db", {}, { kind: "StatefulSet", serviceName: "db", volumeClaimTemplates });
  const cwd = project({ ...chart("1.0.0"), "templates/a.yaml": set });
  expect(helm("install", "db", cwd).status).toBe(0);
  expect(await errorsAgainstCluster(cwd, { paths: ["."] })).toEqual([]);
  writeFiles(cwd, chart("1.0.1"));
  expectAgreement(await errorsAgainstCluster(cwd, { paths: ["."] }), helm("upgrade", "db", cwd), true);
});
