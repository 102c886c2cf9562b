import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isUnknown } from "../../../src/kube/unknown.ts";
import { load } from "./support.ts";

// `tofu show -json` of OpenTofu 1.11.5 with the providers kubernetes 3.1.0 and helm 3.1.2, less `planned_values`.
const PLAN = readFileSync(join(import.meta.dirname, "fixtures/plan.json"), "utf8");

async function planned(edit = () => {}) {
  const plan = JSON.parse(PLAN);
  edit(plan, (type) => plan.resource_changes.find((change) => change.type === type).change);
  const { root } = await load({ "plan.json": JSON.stringify(plan) });
  return { root, ...Object.fromEntries(root.resources.map((resource) => [resource.type, resource])) };
}

test("what is merely unset is absent, and what is not yet known is unknown", async () => {
  const { Deployment, ConfigMap, PersistentVolumeClaim } = await planned();
  const pod = Deployment.body.spec.template.spec;
  expect(pod).toMatchObject({
    nodeSelector: { pool: "web" },
    tolerations: [{ key: "a" }],
    volumes: [{ emptyDir: {} }],
  });
  expect([Deployment.problems, Deployment.unknown, pod.serviceAccountName]).toEqual([[], [], undefined]);
  expect(isUnknown(pod.containers[0].image)).toBe(true);
  expect(ConfigMap.unknown).toEqual([["data"]]);
  expect(PersistentVolumeClaim.body.spec).not.toHaveProperty("storageClassName");
});

test("a plan without its configuration reads the same", async () => {
  const { Deployment } = await planned((plan) => delete plan.configuration);
  expect(Deployment.body.spec.template.spec).not.toHaveProperty("nodeName");
  expect(Deployment.problems).toEqual([]);
});

test("a Secret keeps its keys, and no secret value is read at all", async () => {
  const { root, Secret } = await planned();
  expect(Object.keys(Secret.body.stringData)).toEqual(["password", "user"]);
  expect(root.releases[0].values).toMatchObject({ nodeSelector: { pool: "agents" }, replicas: 2 });
  expect(JSON.stringify(root)).not.toContain("hunter2");
  expect(Secret.origin.locate(["metadata", "name"])).not.toHaveProperty("excerpt");
});

test("the graph has the edges that the plan shows, and may lack others", async () => {
  const { root } = await planned();
  const node = root.graph.find(({ address }) => address === "kubernetes_deployment_v1.web");
  expect(node).toMatchObject({ waitsBy: "wait_for_rollout", edgesComplete: false });
  expect(node.after.map(({ address }) => address)).toEqual(["kubernetes_secret_v1.db", "terraform_data.later"]);
});

test("what the plan destroys is not applied", async () => {
  const { Secret } = await planned((_, changeOf) =>
    Object.assign(changeOf("kubernetes_secret_v1"), { actions: ["delete"], after: null }),
  );
  expect(Secret).toBeUndefined();
});

test("a plan that is cut short is a parse error", async () => {
  const { root } = await load({ "plan.json": PLAN.slice(0, 5000) });
  expect(root.problems).toMatchObject([{ rule: "parse-error" }]);
});
