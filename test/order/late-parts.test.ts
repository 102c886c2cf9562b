// The object is there in time, or is no pod's reference, and yet something of it comes late.
import { expect, it } from "vitest";
import { configMap, container, deployment, object, secret } from "../support/objects.ts";
import { brief, lintFiles } from "../support/project.ts";
import { needing } from "../support/rendering.ts";
import { claim, custom, storageClass, web } from "../support/roots.ts";

const inWave = (wave, { metadata, ...rest }) => ({
  ...rest,
  metadata: { ...metadata, annotations: { "argocd.argoproj.io/sync-wave": String(wave) } },
});
const found = async (objects, live) =>
  brief(await lintFiles({ "a.yaml": objects, ...(live && { "snapshot.yaml": live }) }));

const adding = (target) => custom("ExternalSecret.external-secrets.io", "db", { target, data: [{ secretKey: "new" }] });
const mounting = deployment("web", {
  containers: [container({ volumeMounts: [{ name: "v", mountPath: "/v" }] })],
  volumes: [{ name: "v", csi: { driver: "secrets-store.csi.k8s.io", volumeAttributes: { secretProviderClass: "c" } } }],
});
const volumeClaimTemplates = [{ metadata: { name: "data" }, spec: claim("data", { storageClassName: "fast" }).spec }];

it.each([
  ["SecretProviderClass", [mounting], custom("SecretProviderClass.secrets-store.csi.x-k8s.io", "c")],
  [
    "class of a claim template",
    [deployment("web", {}, { kind: "StatefulSet", volumeClaimTemplates })],
    storageClass("fast"),
  ],
  [
    "key that is merged in",
    [secret("db", { old: "a" }), web("Secret", "db", "new")],
    adding({ creationPolicy: "Merge" }),
  ],
  [
    "key that a live Secret lacks",
    [web("Secret", "db", "new")],
    adding({}),
    [secret("db", { old: "a" }, { namespace: "default" })],
  ],
])("deadlocks on a %s in a later wave", async (_, objects, needed, live = undefined) => {
  expect(await found([...objects, inWave(1, needed)], live)).toEqual([
    expect.stringMatching(/^error apply-order \w+\/web$/),
  ]);
  expect(await found([...objects, inWave(-1, needed)], live)).toEqual([]);
});

it("does not wait for a DaemonSet that is updated by hand", async () => {
  const { spec, ...rest } = needing("web", "c");
  const daemonSet = { ...rest, kind: "DaemonSet", spec: { ...spec, updateStrategy: { type: "OnDelete" } } };
  expect(await found([daemonSet, inWave(1, configMap("c"))])).toEqual(["warning apply-order DaemonSet/web"]);
});

it("fails on a version that the same apply adds to a live definition", async () => {
  const serving = (...names) =>
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com", {
      spec: {
        group: "example.com",
        scope: "Namespaced",
        names: { kind: "Widget", plural: "widgets" },
        versions: names.map((name) => ({
          name,
          served: true,
          storage: name === "v1",
          schema: { openAPIV3Schema: { type: "object" } },
        })),
      },
    });
  const widget = (version) => object(`example.com/${version}`, "Widget", "w");
  expect(await found([serving("v1", "v2"), widget("v2")], [serving("v1")])).toEqual(["error apply-order Widget/w"]);
  expect(await found([serving("v1", "v2"), widget("v1")], [serving("v1")])).toEqual([]);
});
