// A fail-closed webhook that nothing serves, on a real API server. No request leaves the server: it has no endpoint.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { ControlPlane, waitFor } from "../../../scripts/control-plane.ts";
import { IS_SCHEMA_VERSION, toolFolder } from "../../../scripts/tools.ts";
import { lint } from "../../../src/index.ts";
import { runCli } from "../../support/bundle.ts";
import { definition } from "../../support/fake-cluster.ts";
import { configMap, deployment, object } from "../../support/objects.ts";
import { brief, project } from "../../support/project.ts";
import { create, refusalOf } from "./harness.ts";

let plane;
beforeAll(async () => {
  vi.stubEnv("PATH", `${toolFolder("renderers")}:${process.env.PATH}`);
  // The server looks for a Service's endpoints, and never dials its cluster IP.
  plane = await ControlPlane.start({ apiServerFlags: ["--enable-aggregator-routing"] });
});
afterEach(() => plane.kubectl(["delete", "validatingwebhookconfigurations", "--all"]));
afterAll(() => plane?.stop());

const webhook = (service, rule, fields?) =>
  object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "gate", {
    webhooks: [
      {
        name: "gate.example.com",
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        clientConfig: { service: { namespace: "default", name: service } },
        rules: [{ operations: ["CREATE"], apiVersions: ["*"], ...rule }],
        ...fields,
      },
    ],
  });
const service = (name) => object("v1", "Service", name, { spec: { selector: { app: name }, ports: [{ port: 443 }] } });

test.each(["gone", "empty"])(
  "a webhook whose Service is %s refuses what it selects, and nothing else",
  async (name) => {
    if (name === "empty") await create(plane, service(name));
    const objectSelector = { matchLabels: { gated: "yes" } };
    await create(plane, webhook(name, { apiGroups: [""], resources: ["configmaps"] }, { objectSelector }));
    const [gated, free] = [configMap("gated", {}, { labels: { gated: "yes" } }), configMap("free")];
    const refusal = await waitFor("the webhook to take effect", () => refusalOf(plane, gated));
    expect(await refusalOf(plane, free)).toBeUndefined();

    const cwd = project({ "app/a.yaml": [gated, free] });
    runCli(["snapshot", "--output", "live.json"], { cwd, env: { KUBECONFIG: plane.kubeconfig } });
    const report = await lint({ cwd, paths: ["app"], snapshot: ["live.json"] });
    expect(brief(report)).toEqual(["error webhook-unavailable ConfigMap/gated"]);
    for (const part of report.findings[0].kubernetes.split(" … ", IS_SCHEMA_VERSION ? 2 : 1))
      expect(refusal).toContain(part);
  },
);

test.each([
  ["Fail", "Valve", ["error apply-order Valve/main"]],
  ["Ignore", "Tap", []],
])("a chart with its own webhook, on failurePolicy %s", async (failurePolicy, kind, expected) => {
  const name = kind.toLowerCase();
  const cwd = project({
    "Chart.yaml": { apiVersion: "v2", name, version: "1.0.0" },
    "crds/a.yaml": definition("example.com", kind, `${name}s`),
    "templates/a.yaml": [
      deployment(name),
      service(name),
      webhook(name, { apiGroups: ["example.com"], resources: [`${name}s`] }, { failurePolicy }),
      // Helm sends these in between, which gives the server time to load the webhook.
      ...Array.from({ length: 30 }, (_, i) => object("example.com/v1", `${kind}`, i === 0 ? "main" : `other-${i}`)),
    ],
  });
  expect(brief(await lint({ cwd, paths: ["."] }))).toEqual(expected);
  const env = { HOME: project({}), KUBECONFIG: plane.kubeconfig };
  const { status, stderr } = spawnSync(join(toolFolder("renderers"), "helm"), ["install", name, cwd], {
    env,
    encoding: "utf8",
  });
  expect([status !== 0, stderr.includes("failed calling webhook")]).toEqual([expected.length > 0, expected.length > 0]);
});
