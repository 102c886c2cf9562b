import { expect, test } from "vitest";
import { configMap, container, deployment as manifest, node, object } from "../../support/objects.ts";
import { brief, lintFiles } from "../../support/project.ts";
import { deployment } from "./support.ts";

const labels = (kind, name, map) => `resource "kubernetes_labels" "it" {
  api_version = "v1"
  kind        = "${kind}"
  metadata { name = ${name} }
  labels = ${map}
}
`;
const WEB = deployment("web", `node_selector = { fast = "true" }`);
const found = async (hcl, snapshot = [node("n1")]) =>
  brief(await lintFiles({ "infra/main.tf": hcl, "snapshot.yaml": snapshot }, { paths: ["infra"] }));

test("a label that Terraform puts on a node counts", async () => {
  expect(await found(labels("Node", '"n1"', "{ fast = true }") + WEB)).toEqual([]);
  expect(await found(labels("Node", '"n1"', "{ fast = false }") + WEB)).toEqual(["error unschedulable Deployment/web"]);
});

test.each([
  ["node", "var.it", "{ fast = true }"],
  ["labels", '"n1"', "var.it"],
])("with its %s unknown, not fitting is a warning", async (_, name, map) => {
  const findings = await found(`variable "it" {}\n${labels("Node", name, map)}${WEB}`);
  expect(findings.toSorted()).toEqual(["warning unchecked", "warning unschedulable Deployment/web"]);
});

test("a taint that Terraform puts on a node counts", async () => {
  const taint = `resource "kubernetes_node_taint" "it" {
  metadata { name = "n1" }
  taint {
    key    = "team"
    value  = "a"
    effect = "NoSchedule"
  }
}
`;
  expect(await found(taint + deployment("web"))).toEqual(["error unschedulable Deployment/web"]);
  expect(await found(taint + deployment("web"), [node("n1"), node("n2")])).toEqual([]);
});

test("a label that Terraform puts on a namespace counts", async () => {
  const strict = labels("Namespace", '"default"', '{ "pod-security.kubernetes.io/enforce" = "restricted" }');
  const snapshot = [object("v1", "Namespace", "default")];
  expect(await found(strict + deployment("web"), snapshot)).toEqual(["error pod-security Deployment/web"]);
});

test.each([
  [["delete"], undefined, ["error missing-configmap Deployment/web"]],
  [["delete", "create"], "renamed", ["error missing-configmap Deployment/web"]],
  [["delete", "create"], "settings", []],
  [["forget"], undefined, []],
])("a plan that will %s an object, leaving %s", async (actions, name, expected) => {
  const named = (name) => ({ metadata: [{ name, namespace: "default" }], data: { a: "b" } });
  const change = { actions, before: named("settings"), after: name ? named(name) : null };
  const plan = {
    format_version: "1.2",
    terraform_version: "1.9.0",
    planned_values: {},
    resource_changes: [
      { address: "kubernetes_config_map.it", mode: "managed", type: "kubernetes_config_map", name: "it", change },
    ],
  };
  const web = manifest("web", { containers: [container({ envFrom: [{ configMapRef: { name: "settings" } }] })] });
  const files = { "plan.json": JSON.stringify(plan), "web.yaml": web, "snapshot.yaml": [configMap("settings")] };
  expect(brief(await lintFiles(files, { paths: ["plan.json", "web.yaml"] }))).toEqual(expected);
});

test("a block is named for one item only where the field is a list", async () => {
  const web = deployment("web", "", { container: 'resource { requests = { cpu = "1" } }' });
  const { findings } = await lintFiles({ "main.tf": web });
  expect(findings).toMatchObject([{ rule: "unknown-field", severity: "error", help: "write resources" }]);
  expect(findings[0].message).toContain("under spec.template.spec.container[0]");
});

test.each([
  ['nodeSelector = { diskType = "ssd" }', ["write node_selector"]],
  ['tolerations { key = "a" }', ["write a toleration block for each item"]],
  ['node_selector = { diskType = "ssd" }', []],
])("the provider's names are not the API's: %s", async (line, helps) => {
  const { findings } = await lintFiles({ "main.tf": deployment("web", line) });
  expect(findings).toMatchObject(helps.map((help) => ({ rule: "unknown-field", severity: "error", help })));
});

test("each block of one projected source is a source of its own", async () => {
  const blocks = 'config_map { name = "a" }\nsecret { name = "b" }\nsecret { name = "c" }';
  const volume = `volume {\nname = "v"\nprojected {\nsources {\n${blocks}\n}\n}\n}`;
  const web = deployment("web", volume, { container: 'volume_mount {\nname = "v"\nmount_path = "/v"\n}' });
  const { findings } = await lintFiles({ "main.tf": web });
  expect(findings.map(({ rule, target }) => `${rule} ${target?.name}`)).toEqual([
    "missing-configmap a",
    "missing-secret b",
    "missing-secret c",
  ]);
});
