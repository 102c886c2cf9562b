// The admission plugins that GKE, AKS and Talos turn on, on a plain API server that is configured as theirs are.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ControlPlane, waitFor } from "../../../scripts/control-plane.ts";
import { node, object, pod } from "../../support/objects.ts";
import { brief, lintFiles, writeFiles } from "../../support/project.ts";
import { create, refusalOf } from "./harness.ts";

const CRITICAL = { scopeName: "PriorityClass", operator: "In", values: ["system-node-critical"] };
const folder = mkdtempSync(join(tmpdir(), "admission-"));
let plane;
beforeAll(async () => {
  const plugins = [
    {
      name: "ResourceQuota",
      configuration: {
        apiVersion: "apiserver.config.k8s.io/v1",
        kind: "ResourceQuotaConfiguration",
        limitedResources: [{ resource: "pods", matchScopes: [CRITICAL] }],
      },
    },
    {
      name: "PodSecurity",
      configuration: {
        apiVersion: "pod-security.admission.config.k8s.io/v1",
        kind: "PodSecurityConfiguration",
        defaults: { enforce: "baseline" },
        exemptions: { namespaces: ["kube-system"] },
      },
    },
  ];
  writeFiles(folder, {
    "admission.yaml": { apiVersion: "apiserver.config.k8s.io/v1", kind: "AdmissionConfiguration", plugins },
  });
  plane = await ControlPlane.start({
    scheduler: true,
    controllerManager: true,
    apiServerFlags: [
      `--admission-control-config-file=${join(folder, "admission.yaml")}`,
      "--enable-admission-plugins=PodTolerationRestriction,PodNodeSelector",
    ],
  });
});
afterAll(async () => {
  await plane?.stop();
  rmSync(folder, { recursive: true });
});

async function namespaceWith(name, metadata, ...objects) {
  const made = object("v1", "Namespace", name, { metadata });
  await create(plane, made);
  for (const each of objects) await create(plane, each, name);
  await waitFor(
    "the account",
    async () => (await plane.api("GET", `/api/v1/namespaces/${name}/serviceaccounts/default`)).status === 200,
  );
  return made;
}
const lintOn = (platform, manifests, snapshot?) =>
  lintFiles(
    {
      ".k8s-placement-lint.yaml": { platform },
      "app/a.yaml": manifests,
      ...(snapshot && { "snapshot.yaml": snapshot }),
    },
    { paths: ["app"] },
  );

test.each([
  ["gke", "plain", {}, [], { priorityClassName: CRITICAL.values[0] }, "error quota-exceeded Pod/p"],
  [
    "gke",
    "scoped",
    {},
    [{ hard: { pods: "9" }, scopeSelector: { matchExpressions: [CRITICAL] } }],
    { priorityClassName: CRITICAL.values[0] },
  ],
  ["talos", "unlabelled", {}, [], { hostPID: true }, "warning pod-security Pod/p"],
  ["talos", "labelled", { "pod-security.kubernetes.io/enforce": "privileged" }, [], { hostPID: true }],
])("%s, in a %s namespace", async (platform, name, labels, quotaSpecs, podSpec, expected?) => {
  const quotas = quotaSpecs.map((spec) => object("v1", "ResourceQuota", "q", { metadata: { namespace: name }, spec }));
  const manifests = [
    await namespaceWith(name, { labels }, ...quotas),
    ...quotas,
    pod("p", podSpec, { namespace: name }),
  ];
  const report = await lintOn(platform, manifests);
  expect(brief(report)).toEqual(expected ? [expected] : []);
  const refusal = () => refusalOf(plane, manifests.at(-1), name);
  if (expected) expect(await refusal()).toContain(report.findings[0].kubernetes.split(" (…")[0]);
  else await waitFor("the pod to be admitted", async () => (await refusal()) === undefined, 20);
});

test("aks adds a namespace's tolerations and node selector to its pods", async () => {
  const spot = node("spot", { labels: { pool: "spot" }, taints: [{ key: "spot", effect: "NoSchedule" }] });
  await create(plane, spot);
  const tolerant = { "scheduler.alpha.kubernetes.io/defaultTolerations": '[{"key":"spot","operator":"Exists"}]' };
  const variants = {
    none: {},
    tolerant,
    elsewhere: { ...tolerant, "scheduler.alpha.kubernetes.io/node-selector": "pool=gpu" },
  };
  const verdicts = {};
  for (const [name, annotations] of Object.entries(variants)) {
    const manifests = [await namespaceWith(name, { annotations }), pod("p", {}, { namespace: name })];
    await create(plane, manifests[1], name);
    const { status } = await waitFor("the scheduler", async () => {
      const { body } = await plane.api("GET", `/api/v1/namespaces/${name}/pods/p`);
      return body.status.conditions?.find(({ type }) => type === "PodScheduled");
    });
    verdicts[name] = [status, (await lintOn("aks", manifests, [spot])).summary.errors];
  }
  expect(verdicts).toEqual({ none: ["False", 1], tolerant: ["True", 0], elsewhere: ["False", 1] });
});
