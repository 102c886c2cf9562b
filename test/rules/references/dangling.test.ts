import { expect, test } from "vitest";
import { container, deployment, object, pod, secret } from "../../support/objects.ts";
import { account, check, custom, notChecked, problemsOf, root, web } from "../../support/roots.ts";

const RBAC = "rbac.authorization.k8s.io";
const service = (spec, metadata) =>
  object("v1", "Service", "web", {
    metadata,
    spec: { selector: { app: "web" }, ports: [{ name: "http", port: 80 }], ...spec },
  });
const budget = (selector) => object("policy/v1", "PodDisruptionBudget", "web", { spec: { selector } });
const ingress = (name, port, spec) =>
  object("networking.k8s.io/v1", "Ingress", "web", { spec: { defaultBackend: { service: { name, port } }, ...spec } });
const autoscaler = (kind, apiVersion = "apps/v1") =>
  object("autoscaling/v2", "HorizontalPodAutoscaler", "web", {
    spec: { maxReplicas: 2, scaleTargetRef: { apiVersion, kind, name: "web" } },
  });
const binding = (kind, name, subject) =>
  object(`${RBAC}/v1`, "RoleBinding", "web", {
    roleRef: { apiGroup: RBAC, kind, name },
    subjects: subject && [{ kind: "ServiceAccount", ...subject }],
  });
const app = deployment("web", { containers: [container({ ports: [{ name: "http", containerPort: 8080 }] })] });
const secretsStore = {
  containers: [container({ volumeMounts: [{ name: "s", mountPath: "/s" }] })],
  volumes: [
    { name: "s", csi: { driver: "secrets-store.csi.k8s.io", volumeAttributes: { secretProviderClass: "vault" } } },
  ],
};

test.each([
  [[service({ selector: { app: "wbe" } })], "whose pods have app=web"],
  [[service({}, { namespace: "other" })], "a selector sees only its own namespace"],
  [[service({ ports: [{ port: 80, targetPort: "web" }] })], "their ports are named http"],
  [[budget({ matchExpressions: [{ key: "tier", operator: "Exists" }] })], "no label tier"],
  [[service(), ingress("wbe", { number: 80 })], "there is a Service default/web"],
  [[service(), ingress("web", { number: 8080 })], "which has no such port"],
  [
    [service(), ingress("web", { name: "http" }, { tls: [{ secretName: "tls" }] })],
    "takes its certificate from Secret tls",
  ],
  [[autoscaler("StatefulSet")], "is not a StatefulSet"],
  [[binding("Role", "reader")], "grants Role reader"],
  [[binding("ClusterRole", "view", { name: "nobody" })], "binds ServiceAccount nobody"],
  [
    [account("a"), binding("ClusterRole", "view", { name: "a", namespace: "old" })],
    "there is one in namespace default",
  ],
  [[pod("p", secretsStore)], "mounts SecretProviderClass vault"],
])("%# dangles", (objects, words) => {
  const problems = problemsOf([root("none", [app, ...objects])]);
  expect(problems.map(({ line }) => line)).toEqual([expect.stringMatching(/^warning dangling-reference/)]);
  expect([problems[0].message, ...problems[0].details].join("\n")).toContain(words);
});

test.each([
  [
    "a matching selector and port",
    [service({ ports: [{ port: 80, targetPort: "http" }] }), budget({ matchLabels: { app: "web" } })],
  ],
  ["no selector", [service({ selector: undefined }), budget({})]],
  ["an ExternalName", [service({ type: "ExternalName", externalName: "a.example", selector: { app: "gone" } })]],
  [
    "a label that a controller adds",
    [service({ selector: { app: "web", "statefulset.kubernetes.io/pod-name": "web-0" } })],
  ],
  ["a placeholder", [service({ selector: { app: "${APP}" } })]],
  ["a sound Ingress", [service(), secret("tls"), ingress("web", { name: "http" }, { tls: [{ secretName: "tls" }] })]],
  ["a load balancer's action", [ingress("redirect", { name: "use-annotation" })]],
  ["an autoscaler of a Deployment", [autoscaler("Deployment")]],
  ["an autoscaler of a Rollout", [custom("Rollout.argoproj.io", "web"), autoscaler("Rollout", "argoproj.io/v1alpha1")]],
  [
    "a built-in role and another team's account",
    [binding("ClusterRole", "system:auth-delegator", { name: "a", namespace: "monitoring" })],
  ],
])("%s does not dangle", (_, objects) => {
  expect(check([app, ...objects])).toEqual([]);
});

test("a live pod counts, unless the manifests replace its workload", () => {
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: "web-5d4f", uid: "1" }];
  const live = [pod("web-5d4f-x", {}, { labels: { app: "old" }, ownerReferences })];
  const selectsOld = service({ selector: { app: "old" } });
  expect(check([selectsOld], { live })).toEqual([]);
  expect(check([selectsOld, app], { live })).toEqual(["warning dangling-reference Service/web"]);
});

test("where an operator may make the pods, the summary says so", () => {
  const objects = [service(), custom("Redis.example.com", "cache")];
  expect(check(objects)).toEqual([]);
  expect(notChecked([root("none", objects)])).toContainEqual(
    expect.stringContaining("the targets of Service default/web"),
  );
});

test("an account that a pod lacks is not reported again for its binding", () => {
  expect(check([web("ServiceAccount", "a"), binding("ClusterRole", "view", { name: "a" })])).toEqual([
    "error missing-service-account Deployment/web",
  ]);
});
