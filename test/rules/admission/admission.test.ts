import { describe, expect, test } from "vitest";
import { container, deployment, job, node, object, pod } from "../../support/objects.ts";
import { brief, lintFiles } from "../../support/project.ts";
import { check } from "../../support/validation.ts";

const asking = (resources, fields = {}) => ({ containers: [container({ resources, ...fields })] });
const cpu = (amount, fields?) => asking({ requests: { cpu: amount } }, fields);
const running = (manifest) => ({ ...manifest, status: { replicas: manifest.spec.replicas ?? 1 } });
const severities = ({ findings }) => findings.map(({ severity }) => severity);

describe("container-config", () => {
  test.each([
    [{ securityContext: { runAsUser: 0 } }, ["error"]],
    [{ securityContext: { runAsUser: 0, runAsNonRoot: false } }, []],
    [{ image: "example.com/app:" }, ["error"]],
    [{ image: "example.com/App:1" }, ["error"]],
    [{ image: "example.com/app:<TAG>" }, ["warning"]],
    [{ image: `Example.com:5000/a_b/app:V1@sha256:${"a".repeat(64)}` }, []],
    [{ resources: { limits: { memory: "512m" } } }, ["error"]],
    [{ volumeMounts: [{ name: "a", mountPath: "/a", subPathExpr: "$(POD)" }] }, ["error"]],
  ])("%j", async (fields, expected) => {
    const spec = { securityContext: { runAsNonRoot: true }, containers: [container(fields)], volumes: [{ name: "a" }] };
    expect(severities(await check(deployment("web", spec)))).toEqual(expected);
  });
});

describe("limit-range", () => {
  const range = (item) => object("v1", "LimitRange", "limits", { spec: { limits: [{ type: "Container", ...item }] } });

  test.each([
    [{ max: { cpu: 1 } }, { limits: { cpu: 2 } }, "maximum cpu usage per Container is 1, but limit is 2"],
    [{ min: { cpu: 1 } }, { requests: { cpu: 0.5 } }, "minimum cpu usage per Container is 1, but request is 500m"],
    [{ default: { cpu: 1 } }, { requests: { cpu: 2 } }, "must be less than or equal to cpu limit of 1"],
    [{ type: "Pod", max: { cpu: 1 } }, {}, "maximum cpu usage per Pod is 1.  No limit is specified"],
  ])("%j refuses %j", async (item, resources, kubernetes) => {
    const { findings } = await check([range(item), deployment("web", asking(resources))]);
    expect(findings).toMatchObject([{ rule: "limit-range", severity: "error", kubernetes }]);
  });

  test.each([
    [{ max: { cpu: 4 } }, { requests: { cpu: 3 } }, "aggregate container requests of 4"],
    [{ default: { cpu: 4 }, defaultRequest: { cpu: 1 } }, { limits: { cpu: 1 } }, "pod limits of 1"],
  ])("the defaults of %j break the pod-level %j", async (item, resources, words) => {
    const { findings } = await check([range(item), deployment("web", { resources })]);
    expect(findings).toMatchObject([{ rule: "limit-range", kubernetes: expect.stringContaining(words) }]);
  });

  test("a lone max becomes the request that placement sees", async () => {
    const report = await lintFiles({
      "app.yaml": [range({ max: { cpu: 8 } }), deployment("web")],
      "snapshot.yaml": [node("a")],
    });
    expect(brief(report)).toEqual(["error unschedulable Deployment/web"]);
  });
});

describe("pod-security", () => {
  const enforcing = (level) =>
    object("v1", "Namespace", "default", { metadata: { labels: { "pod-security.kubernetes.io/enforce": level } } });
  const privileged = deployment("web", asking({}, { securityContext: { privileged: true } }));

  test("pods that already run are refused only when they are replaced", async () => {
    expect(severities(await check([enforcing("baseline"), privileged], [running(privileged)]))).toEqual(["warning"]);
    expect(severities(await check([enforcing("baseline"), privileged], [running(deployment("web"))]))).toEqual([
      "error",
    ]);
  });

  test("a level that is a placeholder is undecided", async () => {
    expect(brief(await lintFiles({ "app.yaml": [enforcing("${LEVEL}"), privileged] }))).toEqual([
      "warning unchecked Deployment/web",
    ]);
  });
});

describe("quota-exceeded", () => {
  const quota = (hard, used?) =>
    object("v1", "ResourceQuota", "quota", { spec: { hard }, status: used && { hard, used } });
  const web = (replicas, fields?, spec = {}) => deployment("web", cpu(1, fields), { replicas, ...spec });
  const full = [quota({ cpu: 2 }, { cpu: 2 }), running(web(2))];
  const recreated = { strategy: { type: "Recreate" } };

  test.each([
    ["more replicas", web(3), ["error"]],
    ["a rollout with no room to surge", web(2, { image: "a:2" }), ["error"]],
    ["no change, with no room for the next rollout", web(2), ["warning"]],
    ["a rollout that removes pods first", web(2, { image: "a:2" }, recreated), []],
    ["a Job", job("migrate", cpu(1)), ["error"]],
    ["a pod that states no request", pod("a"), ["error"]],
  ])("on a full quota: %s", async (_, manifest, expected) => {
    expect(severities(await check(manifest, full))).toEqual(expected);
  });

  test("the workload that does not fit is blamed, and not those after it", async () => {
    const manifests = [
      quota({ cpu: 3 }),
      web(2, {}, recreated),
      deployment("big", cpu(2)),
      deployment("small", cpu(1), recreated),
    ];
    expect(brief(await check(manifests))).toEqual(["error quota-exceeded Deployment/big"]);
  });

  test("a DaemonSet counts once for each node", async () => {
    const manifests = [quota({ pods: 2 }), deployment("agent", {}, { kind: "DaemonSet" })];
    expect(severities(await check(manifests, [node("a"), node("b")]))).toEqual([]);
    expect(severities(await check(manifests, [node("a"), node("b"), node("c")]))).toEqual(["error"]);
  });

  test("a StatefulSet's claims count unless they exist", async () => {
    const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "4Gi" } } };
    const db = deployment(
      "db",
      {},
      { kind: "StatefulSet", replicas: 2, volumeClaimTemplates: [{ metadata: { name: "data" }, spec }] },
    );
    const storage = quota({ "requests.storage": "10Gi" }, { "requests.storage": "4Gi" });
    expect(severities(await check(db, [storage]))).toEqual(["error"]);
    expect(
      severities(await check(db, [storage, object("v1", "PersistentVolumeClaim", "data-db-0", { spec })])),
    ).toEqual([]);
  });
});
