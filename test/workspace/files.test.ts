import { mkdirSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";
import { describe, expect, test } from "vitest";
import { lint, UsageError } from "../../src/index.ts";
import { loadEnvironments } from "../../src/sources/environment.ts";
import { LIMITS } from "../../src/model/limits.ts";
import { configMap, object } from "../support/objects.ts";
import { brief, lintFiles, project } from "../support/project.ts";

const named = (...files) => Object.fromEntries(files.map((file, i) => [file, configMap(`c${i}`)]));

async function filesRead(cwd, paths) {
  const [{ roots }] = await loadEnvironments({ cwd, paths }, []);
  return roots.map((root) => root.resources.map(({ origin }) => origin.file));
}

describe("walking", () => {
  test("goes depth first by bytes, as kubectl does", async () => {
    const order = ["10.yaml", "2.yaml", "B.yaml", "a.yml", "b/x.yaml", "b-c.yaml", "b.yaml"];
    expect(await filesRead(project(named(...order.toReversed())))).toEqual([order]);
  });

  test("reads dotfiles, and passes over .git, node_modules and other extensions", async () => {
    const cwd = project(named(".a.yaml", ".git/b.yaml", "node_modules/c.yaml", "d.YAML", "e.txt"));
    expect(await filesRead(cwd)).toEqual([[".a.yaml"]]);
    expect(await filesRead(cwd, ["e.txt"])).toEqual([["e.txt"]]);
  });

  test("enters a dot-directory as kubectl does, unless it is at the top", async () => {
    const cwd = project(named(".archive/a.yaml", "k8s/.shared/b.yaml", "k8s/.terraform/c.yaml"));
    expect(await filesRead(cwd)).toEqual([["k8s/.shared/b.yaml"]]);
    expect(await filesRead(cwd, [".archive"])).toEqual([[".archive/a.yaml"]]);
  });

  test("honours .gitignore files above, in and below the directory", async () => {
    const cwd = project({
      ...named("k8s/a.yaml", "k8s/a.local.yaml", "k8s/sub/keep.local.yaml", "k8s/tmp/b.yaml"),
      ".git/HEAD": "",
      ".gitignore": "*.local.yaml\r\n",
      "k8s/.gitignore": "tmp/\n",
      "k8s/sub/.gitignore": "!keep.local.yaml\n",
    });
    expect(await filesRead(cwd, ["k8s"])).toEqual([["k8s/a.yaml", "k8s/sub/keep.local.yaml"]]);
  });

  test.each(["rendered/", "rendered/*"])("lints a named directory that .gitignore lists as %s", async (pattern) => {
    const cwd = project({ ...named("rendered/a.yaml"), ".git/HEAD": "", ".gitignore": pattern });
    expect(await filesRead(cwd, ["rendered"])).toEqual([["rendered/a.yaml"]]);
  });

  test("honours ignore in the config, and says what it left", async () => {
    const { skipped, summary } = await lintFiles({
      ...named("a.yaml", "x/testdata/b.yaml", "x/c.gen.yaml"),
      ".k8s-placement-lint.yaml": { ignore: ["**/testdata/**", "*.gen.yaml"] },
    });
    expect(summary.resources).toBe(1);
    expect(skipped.map(({ file }) => file)).toEqual(["x/c.gen.yaml", "x/testdata"]);
  });

  test("survives link loops and broken links, and reads a linked file", async () => {
    const cwd = project({ "m/a.yaml": configMap("a"), "shared.txt": dump(configMap("b")) });
    symlinkSync(".", join(cwd, "m/loop"));
    symlinkSync("self.yaml", join(cwd, "m/self.yaml"));
    symlinkSync("gone", join(cwd, "m/broken.yaml"));
    symlinkSync("../shared.txt", join(cwd, "m/linked.yaml"));
    const report = await lint({ cwd, paths: ["m"] });
    expect(report.summary.resources).toBe(2);
    expect(report.findings.flatMap(({ message, details }) => [message, ...details])).toEqual([
      "m/broken.yaml could not be read: it does not exist (and 1 more like it)",
      "m/self.yaml:1: m/self.yaml could not be read: its symbolic links form a loop",
    ]);
  });

  test("never reads through a link that leaves the repository", async () => {
    const folder = project({
      "private.yaml": "apiVersion: v1\nkind: [private",
      "repo/.git/HEAD": "",
      "repo/a.yaml": configMap("a"),
    });
    symlinkSync("../private.yaml", join(folder, "repo/b.yaml"));
    const report = await lint({ cwd: join(folder, "repo") });
    expect(brief(report)).toEqual(["warning unchecked"]);
    expect(JSON.stringify(report)).not.toContain("private");
  });

  test("a file above the size limit is unchecked, and the rest is read", async () => {
    const cwd = project(named("a.yaml", "huge.yaml"));
    truncateSync(join(cwd, "huge.yaml"), LIMITS.manifestBytes * 2);
    const { findings, summary } = await lint({ cwd });
    expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining("above the limit of")]);
    expect(summary.resources).toBe(1);
  });
});

describe("arguments", () => {
  test("each directory is an apply, consecutive files are one, and a file counts once", async () => {
    const cwd = project(named("m/setup/a.yaml", "m/b.yaml", "c.yaml", "d.yaml"));
    const applies = await filesRead(cwd, ["m/setup", "m", "d.yaml", "c.yaml", "m/b.yaml"]);
    expect(applies).toEqual([["m/setup/a.yaml"], ["m/b.yaml"], ["d.yaml", "c.yaml"]]);
  });

  test("a glob is expanded", async () => {
    const cwd = project(named("m/b/x.yaml", "m/b-c.yaml", "m/z.json"));
    expect(await filesRead(cwd, ["m/**/*.yaml"])).toEqual([["m/b/x.yaml", "m/b-c.yaml"]]);
  });

  test("- is standard input", async () => {
    const report = await lint({ cwd: project({}), paths: ["-"], stdin: `${dump(configMap("a"))}---\na: [` });
    expect(report.summary.resources).toBe(1);
    expect(report.findings).toMatchObject([{ rule: "parse-error", file: "<stdin>" }]);
  });

  test.each([
    ["absent", "cannot read absent: it does not exist"],
    ["*.nope", "nothing matches *.nope"],
    ["empty", "file in empty"],
  ])("%s is a usage error", async (path, message) => {
    const cwd = project({});
    mkdirSync(join(cwd, "empty"));
    const run = lint({ cwd, paths: [path] });
    await expect(run).rejects.toThrow(UsageError);
    await expect(run).rejects.toThrow(message);
  });
});

describe("what counts as a manifest", () => {
  test("other YAML is skipped even if it is broken", async () => {
    const others = {
      "compose.yaml": "services: {}",
      "hosts.yaml": "{% for x %}\n- {{ x }}",
      "tsconfig.json": "{ // comment\n}",
      "values.yaml": "extra:\n  apiVersion: v1\n  kind: Pod",
      "skaffold.yaml": "apiVersion: skaffold/v4beta6\nkind: Config\nmetadata: {name: x}",
      "kubeconfig.yaml": "apiVersion: v1\nkind: Config",
    };
    const report = await lintFiles({ ...others, "a.yaml": configMap("a") });
    expect(report.findings).toEqual([]);
    expect(report.skipped.map(({ file }) => file)).toEqual(Object.keys(others).sort());
  });

  test.each([
    ["a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n\tname: a\n", 4],
    ["a.json", '{\n  "apiVersion": "v1",\n  "kind": "ConfigMap"\n  "metadata": {}\n}', 4],
    ["a.yaml", "apiVersion: v1\nkind: ConfigMap\ndata:\n  rule: |\n    {{ $labels.job }}\n b: 1\n", 6],
  ])("a broken manifest is a finding at its line, and the rest is read %#", async (file, text, line) => {
    const report = await lintFiles({ [file]: text, "z.yaml": configMap("z") });
    expect(report.findings).toMatchObject([{ rule: "parse-error", file, line }]);
    expect(report.summary.resources).toBe(1);
  });

  test.each(["metadata:\n  name: {{ name }}", "{{- if .Values.on }}\nmetadata: {}\n{{- end }}"])(
    "a template is unchecked %#",
    async (rest) => {
      expect(brief(await lintFiles({ "a.yaml": `apiVersion: v1\nkind: ConfigMap\n${rest}` }))).toEqual([
        "warning unchecked",
      ]);
    },
  );

  test("a broken document still names its object, where that can be told", async () => {
    const text = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  namespace: shop\nstringData:\n  name: a: b\n";
    const { findings } = await lintFiles({ "a.yaml": text });
    expect(findings).toMatchObject([
      { rule: "parse-error", target: { kind: "Secret", namespace: "shop", name: "db" } },
    ]);
  });

  test("lists are unpacked, and a typed list's items need no kind", async () => {
    const typed = { apiVersion: "v1", kind: "ConfigMapList", items: [{ metadata: { name: "a" } }] };
    const any = object("example.com/v1", "Bag", "x", { items: [configMap("b"), configMap("c")] });
    const report = await lintFiles({ "a.yaml": [typed, any] });
    expect([report.findings, report.summary.resources]).toEqual([[], 3]);
  });

  test.each([
    [{ apiVersion: "v1", kind: "List", items: [{ apiVersion: "v1", kind: "List", items: [] }] }, "another List"],
    [{ kind: "Deployment", metadata: { name: "a" } }, "this Deployment has no apiVersion"],
  ])("what kubectl takes for no object is refused %#", async (document, message) => {
    const { findings } = await lintFiles({ "a.yaml": document });
    expect(findings).toMatchObject([{ rule: "invalid-manifest", message: expect.stringContaining(message) }]);
  });
});

describe("a file as people save it gives the same result", () => {
  const text = "# café\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  name: b\n";
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");

  test.each([
    ["CRLF", text.replaceAll("\n", "\r\n")],
    ["CR", text.replaceAll("\n", "\r")],
    ["UTF-8 with a mark", `\ufeff${text}`],
    ["UTF-16LE", utf16],
    ["UTF-16BE", Buffer.from(utf16).swap16()],
    ["Latin-1", Buffer.from(text, "latin1")],
    ["no last line end", text.trimEnd()],
  ])("%s", async (_, content) => {
    const clean = await lintFiles({ "a.yaml": text });
    expect(clean.findings).toHaveLength(1);
    expect(await lintFiles({ "a.yaml": content })).toEqual(clean);
  });
});
