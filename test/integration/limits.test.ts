// Hostile input gets a finding under a small heap, and the file beside it is still checked.
import { expect, test } from "vitest";
import { runCli } from "../support/bundle.ts";
import { deployment, node } from "../support/objects.ts";
import { project } from "../support/project.ts";

const HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("");
const aliases = (levels) => `${HEAD}l0: &l0 [x]\n${lines(levels, (i) => `l${i + 1}: &l${i + 1} [*l${i}, *l${i}]\n`)}`;

test.each([
  ["an alias bomb", () => aliases(40), "aliases expand"],
  ["many small alias bombs", () => `${aliases(16)}---\n`.repeat(300), "aliases expand"],
  ["millions of values", () => `${HEAD}x: [${"{},".repeat(20e6)}]`, "lines and list items"],
  ["millions of lines", () => HEAD + "\n".repeat(50e6), "lines and list items"],
  [
    "a large document with an alias",
    () => `${HEAD}a: &a 1\nb: *a\nx: [${"1,".repeat(3e6)}]`,
    "more than 1000000 values",
  ],
  ["deep nesting", () => HEAD + lines(5000, (i) => `${" ".repeat(i)}a:\n`), "nesting"],
  ["endless template braces", () => `${HEAD}data: ${"{{ ".repeat(300_000)}`, "nesting"],
  ["endless syntax errors", () => HEAD + "---\na: [\n".repeat(200_000), "not valid YAML"],
  ["endless unknown fields", () => HEAD + lines(100_000, (i) => `k${i}: 1\n`), "k0"],
  ["endless repeated keys", () => `${HEAD}data:\n${lines(50_000, (i) => `  k${i}: a\n  k${i}: b\n`)}`, "twice"],
  ["two billion replicas", () => deployment("many", {}, { replicas: 2e9 }), "2000000000 replicas"],
])("%s", (_, content, words) => {
  const cwd = project({
    "a.yaml": content(),
    "b.yaml": deployment("web", { serviceAccountName: "absent" }),
    "nodes.yaml": node("n"),
  });
  const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=512" };
  const { status, stdout, stderr } = runCli([".", "--snapshot", "nodes.yaml", "--format", "json"], { cwd, env });
  expect([status, stderr]).toEqual([1, ""]);
  const { findings } = JSON.parse(stdout);
  expect(findings).toContainEqual(expect.objectContaining({ file: "a.yaml", message: expect.stringContaining(words) }));
  expect(findings).toContainEqual(expect.objectContaining({ file: "b.yaml", rule: "missing-service-account" }));
  expect(findings.length).toBeLessThan(500);
});
