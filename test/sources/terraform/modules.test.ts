import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lint } from "../../../src/index.ts";
import { isUnknown, mayEqual } from "../../../src/kube/unknown.ts";
import { project } from "../../support/project.ts";
import { load, rootOf, valueOf } from "./support.ts";

const names = (root) => root.declarations.map(({ name }) => name);
const specs = (root) => root.declarations.map(({ body }) => body.spec);
const messages = (root) => root.problems.map(({ rule, message }) => `${rule}: ${message}`);

describe("what is unknown", () => {
  test.each([
    "var.unset",
    "aws_vpc.undeclared.id",
    "data.aws_region.current.name",
    "timestamp()",
    "terraform.workspace",
    "var.unset ? 1 : 2",
    "var.unset == null",
    'upper("a${var.unset}")',
    'length("a${var.unset}")',
    "length([for x in [1] : x if var.unset])",
    "try(var.unset.a, 1)",
    "can(var.unset.a)",
    'lookup(var.unset, "a", 1)',
    "merge({ a = 1 }, var.unset).a",
    "concat(var.unset, [1])[0]",
    'contains([var.unset], "a")',
    'coalesce(var.unset, "a")',
    "{ (var.unset) = 1 }",
    "local.cycle",
    "1 / 0",
    'file("missing.txt")',
  ])("%s is a placeholder", async (expression) => {
    const value = await valueOf(expression, 'variable "unset" {}\nlocals { cycle = local.cycle }');
    expect(value).toMatch(/^\$\{[^{}]*\}$/);
  });

  test.each([
    ["merge(var.unset, { a = 1 }).a", 1],
    ["[var.unset, 2][1]", 2],
    ["length([var.unset])", 1],
    ["var.unset ? 1 : 1", 1],
    ["var.unset && false", false],
    ['"a${var.unset}" == ""', false],
    ['contains([var.unset, "a"], "a")', true],
    ['format("%s-db", var.unset)', "${var.unset}-db"],
    ['yamldecode("a: [${var.unset}, b]\\nc: d")', { a: ["${var.unset}", "b"], c: "d" }],
    ['yamldecode("a: 1\\n${var.unset}\\nc: d").c', "d"],
    ['yamldecode(yamlencode({ a = "x: ${var.unset}" }))', { a: "x: ${var.unset}" }],
  ])("%s keeps what is known", async (expression, value) => {
    expect(await valueOf(expression, 'variable "unset" {}')).toEqual(value);
  });

  test("different expressions give different placeholders, and one expression the same", async () => {
    const values = await valueOf(
      '[var.a, lower(var.a), upper(var.a), trim(var.a, "x"), trim(var.a, "y"), lower(var.a)]',
    );
    expect(new Set(values).size).toBe(5);
    expect(values.every(isUnknown) && mayEqual(values[0], "any")).toBe(true);
  });
});

describe("variables", () => {
  test("later files of values win, in Terraform's order", async () => {
    const letters = ["a", "b", "c", "d", "e"];
    const { root, context } = await load(
      {
        "main.tf": `${letters.map((name) => `variable "${name}" { default = "default" }\n`).join("")}
          resource "probe" "it" { value = [${letters.map((name) => `var.${name}`).join()}] }`,
        "terraform.tfvars": 'b = "plain"\nc = "plain"',
        "a.auto.tfvars": 'c = "first"\nd = "first"',
        "b.auto.tfvars.json": '{"d": "second", "e": "second"}',
        "prod.tfvars": 'e = "listed"',
        "dev.tfvars": 'a = "not loaded"',
      },
      { varFiles: ["prod.tfvars"] },
    );
    expect(specs(root)).toEqual([{ value: ["default", "plain", "first", "second", "listed"] }]);
    expect(context.skipped.map(({ file }) => file)).toEqual(["dev.tfvars"]);
  });

  test("a default does not stand in for a file of values that does not parse", async () => {
    const root = await rootOf('variable "a" { default = 1 }\nresource "probe" "it" { a = var.a }', {
      "terraform.tfvars": "a = [",
    });
    expect(specs(root)).toEqual([{ a: "${var.a}" }]);
    expect(root.problems.map(({ rule }) => rule)).toEqual(["parse-error"]);
  });

  test("a type converts the value and fills in optional attributes", async () => {
    const variable = `variable "v" {
      type    = map(object({ n = number, s = optional(string, "d"), o = optional(bool), z = set(string) }))
      default = { k = { n = "2", z = ["b", "a", "b"], extra = 1 } }
    }`;
    expect(await valueOf("var.v", variable)).toEqual({ k: { n: 2, s: "d", o: null, z: ["a", "b"] } });
  });
});

describe("blocks", () => {
  test("count and for_each make instances that others can refer to", async () => {
    const root = await rootOf(`
      resource "a" "x" {
        count = 2
        name  = "n\${count.index}"
      }
      resource "b" "y" {
        for_each = toset(a.x[*].name)
        name     = upper(each.value)
      }
      resource "c" "none" { count = 0 }
      resource "d" "z" { names = [b.y["n1"].name, b.y["n1"].arn, resource.a.x[0].name, length(c.none)] }`);
    expect(names(root)).toEqual(["a.x[0]", "a.x[1]", 'b.y["n0"]', 'b.y["n1"]', "d.z"]);
    expect(specs(root).at(-1)).toEqual({ names: ["N1", '${b.y["n1"].arn}', "n0", 0] });
  });

  test("an unknown count gives one instance that may not exist", async () => {
    const root = await rootOf(`
      resource "a" "x" {
        count = var.enabled ? 1 : 0
        name  = "n"
      }
      resource "b" "y" { of = [a.x[0].name, length(a.x)] }`);
    expect(root.declarations.map(({ onlyIf }) => onlyIf)).toEqual(["the count of a.x", undefined]);
    expect(specs(root)[1].of).toEqual(["n", "${length(a.x)}"]);
  });

  test("nested and dynamic blocks are lists of objects", async () => {
    const root = await rootOf(`resource "aws_eks_node_group" "x" {
      taint { key = "a" }
      dynamic "taint" {
        for_each = { b = 1 }
        iterator = it
        content { key = it.key }
      }
      dynamic "other" {
        for_each = var.unset
        content {}
      }
      lifecycle { prevent_destroy = true }
    }`);
    expect(root.declarations[0].type).toBe("aws_eks_node_group.terraform.io");
    expect(specs(root)).toEqual([{ taint: [{ key: "a" }, { key: "b" }], other: "${var.unset}" }]);
    expect(root.declarations[0].origin.locate(["spec", "taint", 0, "key"])).toMatchObject({ line: 2, column: 21 });
  });

  test("an override file replaces arguments, and a .tofu file its .tf twin", async () => {
    const root = await rootOf('resource "a" "x" {\n p = 1\n q = 1\n}', {
      "a_override.tf": 'resource "a" "x" { q = 2 }',
      "z.tf": 'resource "old" "z" {}',
      "z.tofu": 'resource "new" "z" {}',
    });
    expect(names(root)).toEqual(["a.x", "new.z"]);
    expect(specs(root)[0]).toEqual({ p: 1, q: 2 });
  });
});

describe("modules", () => {
  const MODULE = `
    variable "name" {}
    variable "peer" { default = "nobody" }
    resource "thing" "it" { text = "\${var.name} \${var.peer} \${file("\${path.module}/word.txt")}" }
    output "name" { value = var.name }`;

  test("a local module is no root, and two may use each other's outputs", async () => {
    const call = (name, peer) =>
      `module "${name}" {\n source = "../shared"\n name = "${name}"\n peer = module.${peer}.name\n}\n`;
    const { roots, consumed } = await load({
      "prod/main.tf": call("a", "b") + call("b", "a"),
      "shared/main.tf": MODULE,
      "shared/word.txt": "hi",
    });
    expect(roots.map(({ name }) => name)).toEqual(["prod"]);
    expect(specs(roots[0])).toEqual([{ text: "a b hi" }, { text: "b a hi" }]);
    expect(consumed).toEqual(["shared/word.txt"]);
  });

  test("a module that nothing calls may not be applied", async () => {
    const { roots } = await load({ "modules/a/main.tf": 'resource "a" "b" {}', "prod/main.tf": 'resource "a" "b" {}' });
    expect(roots.map((root) => root.declarations[0].onlyIf)).toEqual(["whether anything calls modules/a", undefined]);
  });

  test("for_each repeats a module", async () => {
    const root = await rootOf(
      `module "m" {\n source = "./m"\n for_each = toset(["a", "b"])\n name = each.key\n}
       resource "all" "it" { names = [module.m["b"].name, [for m in module.m : m.name]] }`,
      { "m/main.tf": MODULE },
    );
    expect(names(root)).toEqual(['module.m["a"].thing.it', 'module.m["b"].thing.it', "all.it"]);
    expect(specs(root)[2]).toEqual({ names: ["b", ["a", "b"]] });
  });

  test("a remote module is a declaration, and is named only if it may install something", async () => {
    const root = await rootOf(`
      provider "helm" {}
      module "eks" {\n source = "terraform-aws-modules/eks/aws"\n version = "~> 21.0"\n}
      module "agent" {\n source = "git::https://example.com/agent"\n namespace = "agents"\n}`);
    expect(specs(root)[0]).toEqual({ source: "terraform-aws-modules/eks/aws", version: "~> 21.0" });
    expect(messages(root)).toEqual([expect.stringMatching(/^unchecked: module.agent is a remote module/)]);
    expect(root.gaps).toMatchObject([{ cause: "remote-source", namespaces: ["agents"] }]);
  });

  test.each(["./", "./missing", "../../../../../../etc"])("a module at %s is unchecked", async (source) => {
    const root = await rootOf(`module "m" { source = "${source}" }`);
    expect(messages(root)).toEqual([expect.stringMatching(/^unchecked: module.m was not checked/)]);
  });
});

describe("the graph", () => {
  const edges = ({ graph }) =>
    Object.fromEntries(graph.map(({ address, after }) => [address, after.map((edge) => edge.address)]));

  test("follows locals, variables, outputs and depends_on, and not literal names", async () => {
    const root = await rootOf(
      `locals { name = false ? a.first.name : "x" }
       resource "a" "first" { name = "x" }
       resource "a" "gate" { name = "first" }
       module "m" {\n source = "./m"\n name = local.name\n depends_on = [a.gate]\n}
       resource "a" "reader" { id = module.m.id }
       resource "a" "last" { depends_on = [module.m] }`,
      {
        "m/main.tf":
          'variable "name" {}\nresource "b" "user" { name = var.name }\nresource "b" "other" {}\noutput "id" { value = b.user.id }',
      },
    );
    expect(edges(root)).toEqual({
      "a.first": [],
      "a.gate": [],
      "module.m.b.user": ["a.first", "a.gate"],
      "module.m.b.other": ["a.gate"],
      "a.reader": ["a.gate", "module.m.b.user"],
      "a.last": ["module.m.b.user", "module.m.b.other"],
    });
  });

  test.each([
    ["kubernetes_deployment", "", "wait_for_rollout"],
    ["kubernetes_daemonset", "wait_for_rollout = false", undefined],
    ["kubernetes_job_v1", "", "wait_for_completion"],
    ["kubernetes_persistent_volume_claim_v1", "", "wait_until_bound"],
    ["kubernetes_persistent_volume_claim_v1", "wait_until_bound = var.unset", undefined],
    ["kubernetes_config_map_v1", "", undefined],
    ["helm_release", "", "wait"],
    ["kubectl_manifest", 'yaml_body = "{apiVersion: apps/v1, kind: Deployment}"', "wait_for_rollout"],
    ["kubernetes_manifest", 'manifest = { apiVersion = "apps/v1", kind = "Deployment" }', undefined],
  ])("%s { %s } waits by %s", async (type, body, argument) => {
    expect((await rootOf(`resource "${type}" "x" {\n${body}\n}`)).graph[0].waitsBy).toBe(argument);
  });
});

describe("bad input", () => {
  test.each([
    ['resource "a" "b" {\n  x = "open\n}\n', 3],
    ['resource "a" "b" {\n  x = 1\n  x = 2\n}\n', 4],
    ['resource "a" "b" {\n  x = 1\n', 2],
    ['resource "a" "b" {\n  x = 1 +* 2\n}\n', 3],
    [`locals {\n  x = ${"[".repeat(5000)}${"]".repeat(5000)}\n}\n`, 3],
  ])("a syntax error is placed, and the other blocks are still read (%#)", async (broken, line) => {
    const root = await rootOf(`resource "ok" "before" {}\n${broken}resource "ok" "after" {}\n`);
    expect(root.problems.map(({ rule, at }) => [rule, at.origin.locate([]).line])).toEqual([["parse-error", line]]);
    expect(names(root)).toEqual(["ok.before", "ok.after"]);
  });

  const doubling = (first, twice) =>
    `locals {\n l0 = ${first}\n${Array.from({ length: 60 }, (_, i) => ` l${i + 1} = ${twice(`local.l${i}`)}\n`).join("")}}\nresource "a" "b" { x = local.l60 }`;

  test.each([
    ["a count", 'resource "a" "b" { count = 1e12 }'],
    ["a list", doubling("[1]", (last) => `[${last}, ${last}]`)],
    ["a string", doubling('"x"', (last) => `"\${${last}}\${${last}}"`)],
    ["a product", 'resource "a" "b" { x = setproduct(range(1000), range(1000), range(1000)) }'],
    ["an indent", 'resource "a" "b" { x = indent(1e12, "a\\nb") }'],
    ["a regular expression", `resource "a" "b" { x = regex("${"a{1000}".repeat(20)}", indent(200000, "a\\nb")) }`],
  ])("%s without bounds is unchecked", async (_, hcl) => {
    expect(messages(await rootOf(hcl))).toEqual([expect.stringMatching(/^unchecked: .* too large or too deep/)]);
  });

  test("a regular expression that backtracks in JavaScript is answered", async () => {
    expect(await valueOf(`can(regex("^(a+)+$", "${"a".repeat(80)}!"))`)).toBe(false);
  });

  test("a template that includes itself is unknown", async () => {
    expect(isUnknown(await valueOf('templatefile("t", {})', "", { t: 'a${templatefile("t", {})}' }))).toBe(true);
  });

  test("no function reads outside the repository", async () => {
    const outside = project({ "x.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: outsider}" });
    const reads = [
      `file("${outside}/x.yaml")`,
      'file("link")',
      'templatefile("link", {})',
      `join("", fileset("${outside}", "*"))`,
    ];
    const cwd = project({
      "main.tf": reads.map((read, i) => `resource "kubectl_manifest" "m${i}" { yaml_body = ${read} }\n`).join(""),
    });
    symlinkSync(join(outside, "x.yaml"), join(cwd, "link"));
    const report = await lint({ cwd });
    expect(report.summary.coverage.unseen).toHaveLength(reads.length);
    expect(JSON.stringify(report)).not.toContain("outsider");
  });
});
