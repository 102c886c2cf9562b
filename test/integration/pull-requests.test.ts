// Each change, made in a git repository and seen through the CLI, the Action and pre-commit.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { toolFolder } from "../../scripts/tools.ts";
import { runAction } from "../support/action.ts";
import { REPOSITORY, runCli } from "../support/bundle.ts";
import { CHANGES, remove, repository, SHOP } from "../support/changes.ts";
import { commitAll, git } from "../support/git.ts";
import { brief, writeFiles } from "../support/project.ts";

let folder;

beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "placement-lint-hook-"));
  for (const name of ["package.json", ".pre-commit-hooks.yaml", "dist"]) {
    cpSync(join(REPOSITORY, name), join(folder, "hook", name), { recursive: true });
  }
  commitAll(join(folder, "hook"));
});

afterAll(() => rmSync(folder, { recursive: true, force: true }));

function hookConfig(args) {
  const repo = join(folder, "hook");
  const hook = { id: "k8s-placement-lint", language_version: "system", verbose: true, args };
  return { ".pre-commit-config.yaml": { repos: [{ repo, rev: git(repo, "rev-parse", "HEAD"), hooks: [hook] }] } };
}

function preCommit(cwd) {
  const PATH = [toolFolder("workflows"), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, PRE_COMMIT_HOME: join(folder, "home"), NO_COLOR: "1" };
  const { status, stdout } = spawnSync("pre-commit", ["run"], { cwd, env, encoding: "utf8" });
  return {
    status,
    stdout,
    headings: [...stdout.matchAll(/^(error|warning|note)\[(.+?)\]/gm)].map(
      ([, severity, rule]) => `${severity} ${rule}`,
    ),
  };
}

describe.each(CHANGES)("after $name", ({ make, findings, cause }) => {
  const status = findings.some((finding) => finding.startsWith("error")) ? 1 : 0;
  const headings = findings.map((finding) => finding.replace(/ \S+$/, ""));

  test("the CLI", () => {
    const cwd = repository(SHOP);
    make(cwd);
    const run = runCli(["--base", "main", "--format", "json"], { cwd });
    expect([run.status, brief(JSON.parse(run.stdout))]).toEqual([status, findings]);
  });

  test.each(["node20", "node24"])("the Action on %s", (node) => {
    const cwd = repository(SHOP);
    const event = { pull_request: { base: { sha: git(cwd, "rev-parse", "HEAD") } } };
    make(cwd);
    commitAll(cwd);
    const run = runAction(cwd, { event, node });
    const tally = (severity) => String(findings.filter((finding) => finding.startsWith(severity)).length);

    expect([run.status, run.stderr]).toEqual([status, ""]);
    expect(run.commands.map((line) => line.replace(/^::(\w+) .*?title=(.+?)::.*/, "$1 $2"))).toEqual(headings);
    expect(run.outputs).toEqual({ errors: tally("error"), warnings: tally("warning"), unseen: "0" });
    expect(run.summary).toContain(cause ?? (findings.length > 0 ? "from this change" : "nothing new"));
  });

  test("pre-commit", () => {
    const cwd = repository({ ...SHOP, ...hookConfig(["--base", "HEAD"]) });
    make(cwd);
    git(cwd, "add", "--all");
    const run = preCommit(cwd);
    expect([run.status, run.headings], run.stdout).toEqual([status, headings]);
  });
});

test("with no arguments the hook sees the whole repository: a deletion, though a copy is left untracked", () => {
  const cwd = repository({ ...SHOP, ...hookConfig([]) });
  remove(cwd, "manifests/legacy.yaml");
  git(cwd, "add", "--all");
  expect(preCommit(cwd)).toMatchObject({ status: 0, headings: [] });

  git(cwd, "rm", "--quiet", "manifests/00-flags.yaml");
  writeFiles(cwd, { "manifests/00-copy.yaml": SHOP["manifests/00-flags.yaml"] });
  expect(preCommit(cwd)).toMatchObject({ status: 1, headings: ["error missing-configmap"] });
});
