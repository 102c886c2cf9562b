import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CONTROL_PLANE_VERSION } from "../../../scripts/tools.ts";
import { ControlPlane, waitFor } from "../../../scripts/control-plane.ts";
import { container, deployment, object, pod } from "../../support/objects.ts";
import { create, detect, inParallel, refusalOf, sample, Tally } from "./harness.ts";

let plane;
let namespaces = 0;

beforeAll(async () => {
  plane = await ControlPlane.start({ apiServerFlags: ["--disable-admission-plugins=ServiceAccount"] });
  await create(plane, object("scheduling.k8s.io/v1", "PriorityClass", "high", { value: 10 }));
});
afterAll(() => plane?.stop());

const pick = (...values) => fc.constantFrom(...values);
const plain = (arbitrary) => arbitrary.map((value) => JSON.parse(JSON.stringify(value)));
const some = (fields) => plain(fc.record(fields, { requiredKeys: [] }));
const rarely = (arbitrary) => fc.oneof({ weight: 14, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });
const seldom = (fields) =>
  plain(fc.record(Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, rarely(value)]))));
const newNamespace = (labels) =>
  create(plane, object("v1", "Namespace", `case-${++namespaces}`, { metadata: { labels } }));

function expectAgreement(tally, name) {
  tally.print(name);
  expect(tally).toMatchObject({ falseErrors: [], misses: [], misquoted: [] });
  expect(tally.refused / tally.cases).toBeGreaterThan(0.15);
  expect(tally.refused / tally.cases).toBeLessThan(0.85);
}

test("pod-security agrees at each level and version", async () => {
  const shared = {
    runAsNonRoot: fc.boolean(),
    runAsUser: pick(0, 1000),
    seccompProfile: pick({ type: "RuntimeDefault" }, { type: "Unconfined" }),
    appArmorProfile: pick({ type: "RuntimeDefault" }, { type: "Unconfined" }),
    seLinuxOptions: pick(
      { type: "container_t" },
      { type: "container_engine_t" },
      { type: "spc_t" },
      { user: "a" },
      { level: "s0" },
    ),
  };
  const capabilities = pick(
    {},
    { drop: ["all"] },
    { drop: ["ALL"], add: ["NET_BIND_SERVICE"] },
    { drop: ["ALL"], add: ["CHOWN"] },
    { add: ["NET_ADMIN"] },
  );
  const context = seldom({ ...shared, capabilities, allowPrivilegeEscalation: fc.boolean(), privileged: fc.boolean() });
  const extras = seldom({
    ports: pick([{ containerPort: 80 }], [{ containerPort: 80, hostPort: 80 }]),
    livenessProbe: pick({ tcpSocket: { port: 80, host: "a" } }),
  });
  const sysctls = pick(
    "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_fin_timeout",
    "net.core.somaxconn",
    "kernel.shm_rmid_forced",
  ).map((name) => [{ name, value: "1" }]);
  const volumes = pick({ hostPath: { path: "/a" } }, { nfs: { server: "a", path: "/a" } }, { emptyDir: {} }, {}).map(
    (source) => [{ name: "v", ...source }],
  );
  const hardened = { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } };
  const pods = fc
    .tuple(
      context,
      context,
      extras,
      seldom({ ...shared, sysctls }),
      seldom({ hostNetwork: fc.boolean(), hostPID: fc.boolean(), hostUsers: pick(false), volumes }),
      pick(true, true, true, false),
    )
    .map(([first, second, extra, podContext, spec, isSet]) =>
      pod("a", {
        ...spec,
        securityContext: {
          ...(isSet && { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } }),
          ...podContext,
        },
        initContainers: [container({ name: "init", securityContext: { ...hardened, ...first } })],
        containers: [container({ ...extra, securityContext: { ...hardened, ...second } })],
      }),
    );
  const policies = [];
  for (const level of ["baseline", "restricted"]) {
    for (const version of ["latest", "v1.31", "v1.28", "v1.22", "v1.18"]) {
      policies.push(
        await newNamespace({
          "pod-security.kubernetes.io/enforce": level,
          "pod-security.kubernetes.io/enforce-version": version,
        }),
      );
    }
  }
  const tally = new Tally();
  await inParallel(sample(fc.tuple(pick(...policies), pods), 600), async ([namespace, subject]) => {
    const { name } = namespace.metadata;
    // Admission comes before validation, so the server and the linter may name different faults of an invalid pod.
    if (detect([subject]).length > 0) return;
    tally.add(
      JSON.stringify([namespace.metadata.labels, subject.spec]),
      await refusalOf(plane, subject, name),
      detect([subject], [namespace], name),
    );
  });
  expectAgreement(tally, "pod security");
});

const cpu = pick("100m", "250m", "1", "2");
const memory = pick("64Mi", "256Mi", "1Gi");
const amounts = some({ cpu, memory });
const resources = some({
  requests: some({ cpu: pick("100m", "250m"), memory: pick("64Mi", "256Mi") }),
  limits: some({ cpu: pick("250m", "1", "2"), memory: pick("256Mi", "1Gi") }),
});
const podSpecs = fc
  .tuple(
    resources,
    fc.option(resources),
    pick(undefined, "Always"),
    seldom({
      priorityClassName: pick("high"),
      ...(CONTROL_PLANE_VERSION >= "1.32" && { resources: pick({ limits: { cpu: "4" } }) }),
    }),
  )
  .map(([main, init, restartPolicy, rest]) => ({
    ...rest,
    containers: [container({ resources: main })],
    initContainers: init ? [container({ name: "init", resources: init, restartPolicy })] : [],
  }));
const claim = (name, storage) =>
  object("v1", "PersistentVolumeClaim", name, {
    spec: { storageClassName: "fast", accessModes: ["ReadWriteOnce"], resources: { requests: { storage } } },
  });
const sizes = pick("1Gi", "5Gi", "20Gi");

test("limit-range agrees on pods and claims", async () => {
  const bounds = {
    min: some({ cpu: pick("50m", "250m"), memory: pick("64Mi") }),
    max: amounts,
    maxLimitRequestRatio: seldom({ cpu: pick(2, 4) }),
  };
  const items = fc.oneof(
    {
      weight: 3,
      arbitrary: some({ ...bounds, default: amounts, defaultRequest: some({ cpu: pick("100m") }) }).map((item) => ({
        type: "Container",
        ...item,
      })),
    },
    { weight: 1, arbitrary: some(bounds).map((item) => ({ type: "Pod", ...item })) },
  );
  const subjects = fc.array(
    fc.oneof(
      { weight: 4, arbitrary: podSpecs.map((spec) => pod("a", spec)) },
      { weight: 1, arbitrary: sizes.map((size) => claim("a", size)) },
    ),
    { minLength: 8, maxLength: 8 },
  );
  const tally = new Tally();
  await inParallel(sample(fc.tuple(items, subjects), 80), async ([item, cases]) => {
    const storage = { type: "PersistentVolumeClaim", min: { storage: "2Gi" }, max: { storage: "10Gi" } };
    const range = object("v1", "LimitRange", "limits", { spec: { limits: [item, storage] } });
    const { name } = (await newNamespace()).metadata;
    if (await refusalOf(plane, range, name)) return;
    await create(plane, range, name);
    await waitFor("the LimitRange", () => refusalOf(plane, claim("probe", "1Ti"), name));
    for (const subject of cases)
      tally.add(
        JSON.stringify([item, subject.spec]),
        await refusalOf(plane, subject, name),
        detect([range, subject], [], name),
      );
  });
  expectAgreement(tally, "limit ranges");
});

test("quota-exceeded agrees on replicas, scopes, claims and Services", async () => {
  const compute = some({
    "requests.cpu": pick("500m", "2", "8"),
    "limits.memory": pick("1Gi", "8Gi"),
    memory: pick("512Mi", "8Gi"),
    pods: pick(2, 10),
  });
  const counts = some({
    "requests.storage": pick("10Gi"),
    "fast.storageclass.storage.k8s.io/persistentvolumeclaims": pick(1, 3),
    "services.nodeports": pick(1, 4),
    "count/services": pick(2),
  });
  const byClass = (operator) => ({
    scopeSelector: { matchExpressions: [{ scopeName: "PriorityClass", operator, values: ["high"] }] },
  });
  const scope = pick(
    {},
    {},
    {},
    { scopes: ["NotBestEffort"] },
    { scopes: ["Terminating"] },
    { scopes: ["NotTerminating"] },
    byClass("In"),
    byClass("NotIn"),
  );
  const service = (name, type) =>
    object("v1", "Service", name, {
      spec: {
        type,
        ports: [
          { name: "a", port: 80 },
          { name: "b", port: 81 },
        ],
      },
    });
  const copies = (count, make) => Array.from({ length: count }, (_, i) => make(`copy-${i}`));
  const replicas = pick(1, 2, 3);
  const cases = fc.oneof(
    {
      weight: 3,
      arbitrary: fc
        .tuple(compute, scope, podSpecs, replicas)
        .map(([hard, scoped, spec, count]) => [
          { hard, ...scoped },
          copies(count, (name) => pod(name, spec)),
          [deployment("web", spec, { replicas: count, strategy: { type: "Recreate" } })],
        ]),
    },
    {
      weight: 1,
      arbitrary: fc
        .tuple(counts, sizes, pick("ClusterIP", "NodePort"), replicas)
        .map(([hard, size, type, count]) => [
          { hard },
          [...copies(count, (name) => claim(name, size)), ...copies(count, (name) => service(name, type))],
        ]),
    },
  );
  const tally = new Tally();
  await inParallel(sample(cases, 120), async ([spec, created, manifests = created]) => {
    const { name } = (await newNamespace()).metadata;
    const stored = await create(plane, object("v1", "ResourceQuota", "quota", { spec }), name);
    // The quota controller would write this. Some of each count is in use already.
    const used = Object.fromEntries(Object.keys(spec.hard).map((key) => [key, /^(pods|count)/.test(key) ? "1" : "0"]));
    const quota = (
      await plane.api("PUT", `/api/v1/namespaces/${name}/resourcequotas/quota/status`, {
        ...stored,
        status: { hard: stored.spec.hard, used },
      })
    ).body;
    let refusal;
    for (const each of created) {
      await waitFor("the quota's status", async () => !/status unknown/.test(await refusalOf(plane, each, name)));
      refusal ??= await create(plane, each, name).then(
        () => undefined,
        (error) => error.message,
      );
    }
    // The linter names what all replicas exceed, and the server what the first refused one does.
    const detections = detect(manifests, [quota], name).map((found) => ({
      ...found,
      problem: { ...found.problem, kubernetes: found.problem.kubernetes?.replace(/limited: .*/, "") },
    }));
    tally.add(JSON.stringify([spec, manifests]), refusal, detections);
  });
  expectAgreement(tally, "quotas");
});
