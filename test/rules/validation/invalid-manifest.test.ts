import { describe, expect, test } from "vitest";
import { configMap, container, deployment, job, node, object, pod, secret } from "../../support/objects.ts";
import { brief, lintFiles } from "../../support/project.ts";
import { check } from "../../support/validation.ts";

const withContainer = (fields, spec = {}) => deployment("web", { containers: [container(fields)], ...spec });
const cronJob = (schedule) =>
  object("batch/v1", "CronJob", "report", { spec: { schedule, jobTemplate: { spec: job("report").spec } } });
const claim = (storage, rest = {}) =>
  object("v1", "PersistentVolumeClaim", "data", {
    spec: { storageClassName: "fast", accessModes: ["ReadWriteOnce"], resources: { requests: { storage } } },
    ...rest,
  });

test.each([
  [withContainer({ resources: { limits: { memory: "512MB" } } }), "memory: 512Mi"],
  [withContainer({ resources: { requests: { cpu: 2 }, limits: { cpu: "500m" } } }), "cpu limit of 500m"],
  [withContainer({ resources: { limits: { gpu: 1 } } }), "write nvidia.com/gpu"],
  [withContainer({ ports: [{ containerPort: "80" }] }), "containerPort: 80"],
  [withContainer({ ports: [{ containerPort: 80, name: "http-metrics-port" }] }), "no more than 15 characters"],
  [withContainer({ env: [{ name: "PORT", value: 80 }] }), "cannot unmarshal number"],
  [withContainer({ readinessProbe: { httpGet: { port: "8080" } } }), "port: 8080"],
  [withContainer({}, { volumes: [{ name: "a", secret: { secretName: "a", defaultMode: 644 } }] }), "defaultMode: 0644"],
  [withContainer({}, { tolerations: [{ key: "a", operator: "Exists", value: "b" }] }), "value must be empty"],
  [withContainer({}, { restartPolicy: "Never" }), 'supported values: \\"Always\\"'],
  [withContainer({}, { priority: 5 }), "computed 0"],
  [job("migrate", { restartPolicy: undefined }), "restartPolicy: Never"],
  [job("migrate", {}, { completionMode: "" }), "leave it out"],
  [withContainer({}, { securityContext: { fsGroupChangePolicy: "" } }), "leave it out"],
  [withContainer({ securityContext: { seccompProfile: { type: "Localhost", localhostProfile: "/a" } } }), "relative"],
  [object("v1", "ResourceQuota", "team", { spec: { hard: { pods: "1.5" } } }), "must be an integer"],
  [cronJob("0 0 * * 7"), "above maximum (6)"],
  [deployment("x".repeat(56), {}, { kind: "StatefulSet" }), "controller-revision-hash"],
  [configMap("My_Settings"), "my-settings"],
  [{ ...secret("tls", { "tls.crt": "a" }), type: "kubernetes.io/tls" }, "data[tls.key]: Required value"],
  [{ ...configMap("a"), metadata: { generateName: "a-" } }, "cannot use generate name with apply"],
  [{ ...deployment("web"), apiVersion: "app/v1" }, "write apps/v1"],
  [{ ...configMap("a"), kind: "Configmap" }, "write ConfigMap"],
])("one error for fault %#", async (manifest, words) => {
  const { findings } = await check(manifest);
  expect(findings).toMatchObject([{ rule: "invalid-manifest", severity: "error" }]);
  expect(JSON.stringify(findings)).toContain(words);
});

test("a selector that misses its template points at the label", async () => {
  const manifest = deployment("web");
  manifest.spec.template.metadata.labels.app = "api";
  expect((await check(manifest)).findings).toMatchObject([{ excerpt: "        app: api" }]);
});

test("a StatefulSet's pods may mount its claim templates", async () => {
  const containers = [container({ volumeMounts: [{ name: "data", mountPath: "/data" }] })];
  const volumeClaimTemplates = [{ metadata: { name: "data" }, spec: claim("1Gi").spec }];
  expect(brief(await check(deployment("db", { containers }, { kind: "StatefulSet", volumeClaimTemplates })))).toEqual(
    [],
  );
});

test("placeholders are no error, and the summary says that they were not checked", async () => {
  const fields = {
    imagePullPolicy: "${POLICY}",
    volumeMounts: [{ name: "data", mountPath: "/data" }],
    ports: [{ containerPort: "${PORT}" }],
  };
  const report = await check(withContainer(fields, { volumes: [{ name: "${VOLUME}", emptyDir: {} }] }));
  expect(brief(report)).toEqual([]);
  expect(report.summary.notChecked).toContain("validity of fields that hold a placeholder");
});

test("a check that depends on the version follows the cluster's", async () => {
  const manifest = withContainer({ env: [{ name: "1ST", value: "a" }] });
  expect(brief(await check(manifest))).toEqual([]);
  expect(brief(await check(manifest, undefined, { kubernetesVersion: "1.30" }))).toHaveLength(1);
});

test.each([
  "data:\n  password: hunter2!",
  "stringData:\n  password: 4242424242",
  "stringData: {password:hunter2}",
  "stringData:\n  password=hunter2: x",
  "stringData:\npassword: hunter2",
  "stringData: hunter2",
  "stringData:\n  - hunter2",
  "  labels:\n    password: hunter2 hunter2",
  "  annotations:\n    stringData:\n      password: hunter2",
  "type: kubernetes.io/dockerconfigjson\nstringData:\n  .dockerconfigjson: hunter2",
])("a Secret's value is not printed for %j", async (text) => {
  const report = await lintFiles({ "a.yaml": `apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n${text}\n` });
  expect(report.findings).toHaveLength(1);
  expect(JSON.stringify(report)).not.toMatch(/hunter2|4242424242/);
});

describe("updates", () => {
  const migrate = (image, metadata?) => job("migrate", { containers: [container({ image })] }, { metadata });
  const fast = (allowVolumeExpansion) =>
    object("storage.k8s.io/v1", "StorageClass", "fast", { provisioner: "a", allowVolumeExpansion });
  const bound = claim("2Gi", { status: { phase: "Bound", capacity: { storage: "2Gi" } } });
  const relabelled = { ...deployment("api"), metadata: { name: "web" } };

  test.each([
    ["a selector", relabelled, [deployment("web")]],
    ["a Job's image", migrate("a:2"), [migrate("a:1")]],
    ["a smaller claim", claim("1Gi"), [bound, fast(true)]],
    ["a larger claim whose class cannot expand", claim("3Gi"), [bound, fast(false)]],
    [
      "an immutable ConfigMap",
      { ...configMap("a", { b: "2" }), immutable: true },
      [{ ...configMap("a", { b: "1" }), immutable: true }],
    ],
  ])("%s is refused", async (_, manifest, live) => {
    expect((await check(manifest, live)).findings).toMatchObject([{ rule: "invalid-manifest", severity: "error" }]);
  });

  test.each([
    ["a hook", migrate("a:2", { annotations: { "helm.sh/hook": "pre-upgrade" } }), [migrate("a:1")]],
    [
      "a Job that Flux recreates",
      migrate("a:2", { annotations: { "kustomize.toolkit.fluxcd.io/force": "enabled" } }),
      [migrate("a:1")],
    ],
    ["the same size in another unit", claim("2048Mi"), [bound, fast(false)]],
    ["a larger claim whose class can expand", claim("3Gi"), [bound, fast(true)]],
    ["a Pod's image", pod("a", { containers: [container({ image: "a:2" })] }), [pod("a")]],
  ])("%s is not", async (_, manifest, live) => {
    expect(brief(await check(manifest, live))).toEqual([]);
  });
});

describe("custom resources", () => {
  const properties = { replicas: { type: "integer", minimum: 1 }, mode: { type: "string", pattern: "^[a-z]+$" } };
  const openAPIV3Schema = {
    type: "object",
    properties: { spec: { type: "object", required: ["replicas"], properties } },
  };
  const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }];
  const definition = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com", {
    spec: { group: "example.com", scope: "Namespaced", names: { kind: "Widget", plural: "widgets" }, versions },
  });
  const widget = (spec, version = "v1") => object(`example.com/${version}`, "Widget", "a", { spec });

  test.each([
    [widget({ replicas: 1, mode: "${MODE}" }), []],
    [widget({ replicas: 0 }), ["error invalid-manifest Widget/a"]],
    [widget({ replicas: 1, mode: "A" }), ["error invalid-manifest Widget/a"]],
    [widget({ replica: 1 }), ["error unknown-field Widget/a"]],
    [widget({ replicas: 1, colour: "red" }), ["warning unknown-field Widget/a"]],
  ])("case %# against the snapshot's CRD", async (manifest, expected) => {
    expect(brief(await check(manifest, [definition]))).toEqual(expected);
  });

  test("a version that the CRD does not serve is one finding", async () => {
    const { findings } = await lintFiles({ "a.yaml": widget({ replicas: 1 }, "v2"), "snapshot.yaml": [definition] });
    expect(findings).toMatchObject([{ severity: "error" }]);
  });

  test("with no CRD, the summary says so", async () => {
    expect((await check(widget({}))).summary.notChecked.join()).toContain("fields of Widget");
  });
});

describe("removed-api", () => {
  const old = { ...cronJob("@daily"), apiVersion: "batch/v1beta1" };
  const nodeAt = (kubeletVersion) => ({ ...node("a"), status: { nodeInfo: { kubeletVersion } } });

  test.each([
    [undefined, undefined, 1],
    [undefined, "1.24", 0],
    [[nodeAt("v1.24.3-eks-1")], undefined, 0],
    [[nodeAt("v1.25.0")], undefined, 1],
    [[nodeAt("v1.24.0")], "1.25", 1],
  ])("version %#", async (live, kubernetesVersion, count) => {
    expect(brief(await check(old, live, { kubernetesVersion }))).toEqual(
      Array(count).fill("error removed-api CronJob/report"),
    );
  });
});

test("an object is a duplicate only within one apply", async () => {
  const files = { "a/one.yaml": configMap("a"), "b/two.yaml": configMap("a", { b: "c" }) };
  expect(brief(await lintFiles(files))).toEqual(["warning duplicate-resource ConfigMap/a"]);
  expect(brief(await lintFiles(files, { paths: ["a", "b"] }))).toEqual([]);
});

describe("a field that the live object lacks", () => {
  const REFUSED = ["error invalid-manifest Job/migrate"];
  const tolerations = [{ key: "batch", operator: "Exists" }];

  test.each([
    [{ tolerations }, {}, REFUSED],
    [{ tolerations }, { suspend: true }, []],
    [{ securityContext: { runAsUser: 1000 } }, {}, REFUSED],
    [{ containers: [container({ env: [{ name: "A", value: "1" }] })] }, {}, REFUSED],
    [{ priorityClassName: "", tolerations: [], affinity: {} }, {}, []],
  ])("%j in a Job with %j", async (podSpec, spec, expected) => {
    expect(brief(await check(job("migrate", podSpec, spec), [job("migrate", {}, spec)]))).toEqual(expected);
  });

  test("is not the API server's volume in an exported Pod", async () => {
    const name = "kube-api-access-x7k2p";
    const containers = [container({ volumeMounts: [{ name, mountPath: "/token" }] })];
    const exported = pod("once", { containers, volumes: [{ name, projected: {} }] });
    expect(brief(await check(exported, [pod("once")]))).toEqual([]);
  });
});
