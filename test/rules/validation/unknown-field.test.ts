import { expect, test } from "vitest";
import { container, deployment, object, pod, secret } from "../../support/objects.ts";
import { brief, lintFiles } from "../../support/project.ts";
import { check } from "../../support/validation.ts";

const withContainer = (fields, spec = {}) => pod("web", { containers: [container(fields)], ...spec });
const { template, selector } = deployment("web").spec;
const withSpec = (spec) => object("apps/v1", "Deployment", "web", { spec });
const mounts = { volumeMounts: [{ name: "a", mountPath: "/a" }] };

test.each([
  [withContainer({ image: undefined, imgae: "a" }), "write image"],
  [withContainer({ ports: [{ port: 80 }] }), "write containerPort"],
  [withContainer({ ...mounts, volumes: [{ name: "a" }] }), "under spec"],
  [withContainer({ runAsUser: 1 }), "under spec.containers[0].securityContext"],
  [withContainer({ limits: { cpu: 1 }, requests: { cpu: 1 }, resources: null }), "under spec.containers[0].resources"],
  [withContainer({ resources: { requests: { cpu: 1, limits: { cpu: 1 } } } }), "under spec.containers[0].resources"],
  [withContainer({ livenessProbe: null, httpGet: { port: 80 } }), "under spec.containers[0].livenessProbe"],
  [withContainer({ env: [{ name: "A", valueFrom: {}, secretKeyRef: { name: "a", key: "a" } }] }), "env[0].valueFrom"],
  [pod("web", { containers: [{ name: "a" }], image: "a", ports: [] }), "under spec.containers[0]"],
  [withSpec({ selector: { app: "web" }, template }), "under spec.selector.matchLabels"],
  [
    withSpec({ selector, template: { metadata: template.metadata }, containers: template.spec.containers }),
    "under spec.template.spec",
  ],
  [withSpec({ selector, template: { ...template, metadata: { labels: null, app: "web" } } }), "metadata.labels"],
  [deployment("web", {}, { kind: "DaemonSet", replicas: 2 }), "one pod on each node"],
])("slip %# is one error that says where the field belongs", async (manifest, help) => {
  const { findings } = await lintFiles({ "app.yaml": manifest });
  expect(findings).toMatchObject([{ rule: "unknown-field", severity: "error", help: expect.stringContaining(help) }]);
});

test("a field that a newer Kubernetes might have is a warning, and hides no other fault", async () => {
  const manifest = withContainer({ ...mounts, env: [{ name: "A", valueFrom: { vaultRef: {} } }] });
  expect(brief(await check(manifest))).toEqual(["error invalid-manifest Pod/web", "warning unknown-field Pod/web"]);
});

test("a file that SOPS encrypted has no fault", async () => {
  const value = "ENC[AES256_GCM,data:YQ==,type:str]";
  expect(brief(await check({ ...secret("a"), type: value, data: { a: value }, sops: { version: "3" } }))).toEqual([]);
});

test("a level too many is an error, not a field of a newer Kubernetes", async () => {
  const settings = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" }, spec: { data: { a: "b" } } };
  const { findings } = await lintFiles({ "app.yaml": settings });
  expect(findings).toMatchObject([{ rule: "unknown-field", severity: "error", label: "one level too many" }]);
});
