import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { lint } from "../../../src/index.ts";
import { project, writeFiles } from "../../support/project.ts";
import { deployment, load } from "./support.ts";

const reads = (secret, key) =>
  `env {\n name = "A"\n value_from {\n secret_key_ref {\n name = ${secret}\n key = "${key}"\n}\n}\n}`;

const FILES = {
  "main.tf": `variable "password" {
  sensitive = true
  default   = "hunter2a"
}
variable "token" {}
variable "pools" {}
locals {
  db = { password = "hunter2b", labels = { "bad label" = "x" }, other = "hunter2c" } # hunter2d
}
resource "kubernetes_secret_v1" "db" {
  metadata {
    name   = "db"
    labels = local.db.labels
  }
  data        = { "bad key" = "hunter2e", a = local.db.password, b = var.token, c = local.db.other }
  binary_data = { d = "hunter2f!" }
}
resource "kubectl_manifest" "api" {
  yaml_body = <<-EOT
    apiVersion: v1
    kind: Secret
    metadata: {name: api}
    data: {key: hunter2g!}
    stringData:
      pem: |
        hunter2h
  EOT
}
resource "helm_release" "agent" {
  name          = "agent"
  chart         = "agent"
  set_sensitive = [{ name = "nodeSelector.pool", value = "hunter2i" }]
}
${deployment("web", "node_selector = var.pools\n service_account_name = var.password", { container: reads('"db"', "e") })}`,
  "terraform.tfvars": 'token = "hunter2j"\npools = { "bad pool" = "web" } # hunter2k\n',
};
const PLAN = readFileSync(join(import.meta.dirname, "fixtures/plan.json"), "utf8");

function pathsIn(value, path = []) {
  const children = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return [
    path,
    ...children.flatMap(([key, child]) => pathsIn(child, [...path, Array.isArray(value) ? Number(key) : key])),
  ];
}

test("no field of any object has a secret in its excerpt", async () => {
  const { root } = await load(FILES);
  const fields = [
    ...root.resources.flatMap(({ origin, body }) => pathsIn(body).map((path) => ({ origin, path }))),
    ...root.releases.flatMap(({ at, values }) => pathsIn(values).map((path) => at(...path))),
  ];
  const excerpts = fields.flatMap(({ origin, path }) =>
    ["key", "value"].map((part) => origin.locate(path, part).excerpt),
  );
  expect(excerpts).toContainEqual(expect.stringContaining('"bad label"'));
  expect(excerpts.join("\n")).not.toContain("hunter2");
});

const TOKENS = [
  ...'{}[]()"=,.?:#$%~*-\\\n ',
  "${",
  "%{",
  "<<EOT\n",
  "\nEOT\n",
  "null",
  "[*]",
  "...",
  "0",
  "true",
  "__proto__",
  "\0",
  "é",
];
const edit = fc.record({ at: fc.nat(100_000), removes: fc.nat(3), adds: fc.constantFrom("", ...TOKENS) });
const edited = (text, { at, removes, adds }) =>
  text.slice(0, at % text.length) + adds + text.slice((at % text.length) + removes);

async function expectNoLeak(cwd, files) {
  writeFiles(cwd, files);
  const report = await lint({ cwd });
  expect(JSON.stringify(report)).not.toContain("hunter2");
}

test("no edit to HCL crashes the linter or prints a secret", async () => {
  const cwd = project(FILES);
  const property = fc.asyncProperty(
    fc.constantFrom("main.tf", "main.tf", "main.tf", "terraform.tfvars"),
    edit,
    (file, change) => {
      const text = edited(FILES[file], change);
      // Without the words that make it one, a value is no secret.
      fc.pre(
        ["sensitive = true", '"kubernetes_secret_v1"', "set_sensitive", "kind: Secret"].every(
          (word) => text.includes(word) === FILES[file].includes(word),
        ),
      );
      return expectNoLeak(cwd, { ...FILES, [file]: text });
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 300 });
});

test("no edit to a plan crashes the linter or prints a secret", async () => {
  const cwd = project({});
  const paths = pathsIn(JSON.parse(PLAN)).slice(1);
  const replacement = fc.constantFrom(undefined, null, true, false, 0, "", "text", [], [null], {}, [{}]);
  const replaced = fc.tuple(fc.constantFrom(...paths), replacement).map(([path, value]) => {
    const plan = JSON.parse(PLAN);
    path.slice(0, -1).reduce((parent, step) => parent[step], plan)[path.at(-1)] = value;
    return JSON.stringify(plan);
  });
  const plans = fc.oneof(
    replaced,
    edit.map((change) => edited(PLAN, change)),
  );
  await fc.assert(
    fc.asyncProperty(plans, (text) => expectNoLeak(cwd, { "plan.json": text })),
    { seed: 6, numRuns: 300 },
  );
});
