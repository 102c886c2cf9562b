import { expect, test } from "vitest";
import { applyOver } from "../../src/cluster/merge.ts";
import { fixedOrigin } from "../../src/kube/origin.ts";
import { createResource } from "../../src/kube/resource.ts";
import { deployment, object, secret } from "../support/objects.ts";

function merged(manifest, live) {
  const context = { origin: fixedOrigin({ file: "a", line: 1, column: 1 }), namespace: "default" };
  return applyOver(
    createResource(manifest, { ...context, source: "manifest" }),
    createResource(live, { ...context, source: "snapshot" }),
  ).body;
}

test("a pod template is replaced, and replicas that the manifest leaves out stay", () => {
  const { spec } = merged(deployment("web"), deployment("web", { nodeSelector: { pool: "old" } }, { replicas: 7 }));
  expect([spec.replicas, spec.template.spec.nodeSelector]).toEqual([7, undefined]);
});

test("a claim stays bound", () => {
  const claim = (rest) => object("v1", "PersistentVolumeClaim", "data", rest);
  const bound = { spec: { volumeName: "pv-1", storageClassName: "fast" }, status: { phase: "Bound" } };
  expect(merged(claim({ spec: { accessModes: ["ReadWriteOnce"] } }), claim(bound))).toMatchObject(bound);
});

test("an empty Secret keeps the keys that a controller gave it, and one with keys replaces them", () => {
  const live = () => object("v1", "Secret", "tls", { data: { "tls.crt": "eA==" } });
  expect(Object.keys(merged(secret("tls"), live()).data)).toEqual(["tls.crt"]);
  expect(merged(secret("tls", { other: "x" }), live()).data).toBeUndefined();
});
