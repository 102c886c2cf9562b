import { expect, test } from "vitest";
import * as s from "../../support/placement.ts";
import { envFrom } from "../../support/changes.ts";
import { deployment, object } from "../../support/objects.ts";

const snapshot = s.nodes(2);
const LOST = { nodeSelector: { pool: "gone" } };
const follower = (name, leader, podSpec) => deployment(name, { ...s.near(s.term(leader)), ...podSpec });
const stuck = (...names) => names.map((name) => `error unschedulable Deployment/${name}`);

test("workloads that wait for a stuck one are named in its finding", async () => {
  const manifests = [deployment("cache", LOST), follower("api", "cache"), follower("web", "api")];
  const { brief, first, summary } = await s.check(manifests, { snapshot });
  expect([brief, summary.errors]).toEqual([stuck("cache"), 1]);
  expect(first.details.at(-1)).toMatch(/keeps Deployment default\/api and Deployment default\/web waiting/);
});

test("one that has a fault of its own keeps its finding", async () => {
  const manifests = [deployment("cache", LOST), follower("web", "cache", s.cpu("64"))];
  expect(await s.found(manifests, { snapshot })).toEqual(stuck("cache", "web"));
});

test("two that wait for each other are both reported", async () => {
  expect(await s.found([follower("api", "web"), follower("web", "api")], { snapshot })).toEqual(stuck("api", "web"));
});

test("a suppressed cause does not hide what follows from it", async () => {
  const metadata = { annotations: { "suppress.k8s-placement-lint/unschedulable": "the pool comes next week" } };
  const manifests = [deployment("cache", LOST, { metadata }), follower("web", "cache")];
  expect(await s.found(manifests, { snapshot })).toEqual(stuck("web"));
});

test("a request above both the nodes and the quota is one finding that tells of both", async () => {
  const quota = object("v1", "ResourceQuota", "team", { spec: { hard: { "requests.cpu": "10" } } });
  const { brief, first } = await s.check([quota, deployment("web", s.cpu("500"))], { snapshot });
  expect(brief).toEqual(stuck("web"));
  expect(first.details.at(-1)).toContain("exceeds ResourceQuota default/team");
});

test("a name that no ConfigMap can have is invalid, and another that is missing is still missing", async () => {
  const manifests = [deployment("api", envFrom("App_Config")), deployment("web", envFrom("gone"))];
  expect(await s.found(manifests)).toEqual([
    "error invalid-manifest Deployment/api",
    "error missing-configmap Deployment/web",
  ]);
});
