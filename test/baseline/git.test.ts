import { existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { lint, UsageError } from "../../src/index.ts";
import { envFrom, remove, repository } from "../support/changes.ts";
import { commitAll, git } from "../support/git.ts";
import { configMap, deployment, object } from "../support/objects.ts";
import { brief, project, writeFiles } from "../support/project.ts";

const FILES = { "a.yaml": configMap("flags"), "web.yaml": deployment("web", envFrom("flags")) };
const BROKEN = ["error missing-configmap Deployment/web"];

function cloneOf(origin, ...flags) {
  const cwd = project({});
  git(cwd, "clone", "--quiet", ...flags, pathToFileURL(origin).href, ".");
  return cwd;
}

function branchThatDeletes() {
  const origin = repository(FILES);
  git(origin, "switch", "--quiet", "--create", "topic");
  remove(origin, "a.yaml");
  commitAll(origin);
  return origin;
}

test("it writes nothing into the working tree or .git, and runs no checkout filter", async () => {
  const cwd = repository({ ...FILES, ".gitattributes": "*.yaml filter=mark\n" });
  for (const way of ["smudge", "clean"]) git(cwd, "config", `filter.mark.${way}`, `touch ${join(cwd, "ran")}; cat`);
  remove(cwd, "a.yaml");
  const state = () => readdirSync(cwd, { recursive: true }).map((name) => [name, statSync(join(cwd, name)).mtimeMs]);
  const before = state();

  expect(brief(await lint({ cwd, base: "HEAD" }))).toEqual(BROKEN);
  expect(state()).toEqual(before);
});

test("what the base branch has gained since the fork does not look deleted", async () => {
  const cwd = repository({ "web.yaml": FILES["web.yaml"] });
  const fork = git(cwd, "rev-parse", "HEAD");
  writeFiles(cwd, FILES);
  commitAll(cwd);
  git(cwd, "switch", "--quiet", "--create", "topic", fork);

  const report = await lint({ cwd, base: "main" });
  expect([brief(report), report.summary.base]).toEqual([[], { ref: "main", commit: fork, existing: 1 }]);
});

test("a shallow clone is told a command that fetches the base", async () => {
  const cwd = cloneOf(branchThatDeletes(), "--depth=1");
  const error = await lint({ cwd, base: "origin/main" }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(/shallow clone[^]*fetch-depth: 0/);

  git(cwd, ...error.message.match(/git (fetch .*)/)[1].split(" "));
  expect(brief(await lint({ cwd, base: "origin/main" }))).toEqual(BROKEN);
});

test("a branch that only the remote has is offered by its full name", async () => {
  await expect(lint({ cwd: cloneOf(branchThatDeletes()), base: "main" })).rejects.toThrow("did you mean origin/main?");
});

test("a partial clone fetches the base's files only with allowRemote", async () => {
  const origin = branchThatDeletes();
  git(origin, "config", "uploadpack.allowFilter", "true");
  const options = { cwd: cloneOf(origin, "--filter=blob:none"), base: "origin/main" };
  await expect(lint(options)).rejects.toThrow("this partial clone lacks a.yaml");
  expect(brief(await lint({ ...options, allowRemote: true }))).toEqual(BROKEN);
});

test("what a sparse checkout leaves out does not look deleted", async () => {
  const cwd = repository({ "config/a.yaml": FILES["a.yaml"], "app/web.yaml": FILES["web.yaml"] });
  git(cwd, "sparse-checkout", "set", "app");
  expect(existsSync(join(cwd, "config"))).toBe(false);
  expect(brief(await lint({ cwd, base: "HEAD" }))).toEqual([]);
});

test("a submodule is read at the base's commit of it", async () => {
  const cwd = repository({ "web.yaml": FILES["web.yaml"] });
  const shared = repository({ "a.yaml": FILES["a.yaml"] });
  git(cwd, "-c", "protocol.file.allow=always", "submodule", "add", "--quiet", shared, "shared");
  commitAll(cwd);
  remove(cwd, "shared/a.yaml");
  expect(brief(await lint({ cwd, base: "HEAD" }))).toEqual(BROKEN);
});

test("a link in the base is followed inside the repository, and not out of it", async () => {
  const outside = project({ "a.yaml": FILES["a.yaml"] });
  const linking = async (target) => {
    const cwd = project({ "web.yaml": FILES["web.yaml"], "flags.txt": FILES["a.yaml"] });
    symlinkSync(target, join(cwd, "a.yaml"));
    commitAll(cwd);
    remove(cwd, "a.yaml");
    return brief(await lint({ cwd, base: "HEAD" }));
  };
  expect(await linking("flags.txt")).toEqual(BROKEN);
  expect(await linking(join(outside, "a.yaml"))).toEqual([]);
});

test("the base knows this repository by its remote, as the working tree does", async () => {
  const spec = {
    source: { repoURL: "https://example.com/acme/shop.git", path: "." },
    destination: { namespace: "shop" },
  };
  const application = object("argoproj.io/v1alpha1", "Application", "shop", { spec });
  const cwd = repository({ "argocd/shop.yaml": application, "web.yaml": FILES["web.yaml"] });
  git(cwd, "remote", "add", "origin", spec.source.repoURL);
  const report = await lint({ cwd, paths: ["argocd"], base: "HEAD" });
  expect([brief(report), report.summary.base.existing]).toEqual([[], 1]);
});

test("before the first commit everything is new", async () => {
  const cwd = project({ "web.yaml": FILES["web.yaml"] });
  git(cwd, "init", "--quiet");
  expect(brief(await lint({ cwd, base: "HEAD" }))).toEqual(BROKEN);
});

test.each(["--all", "", "main..HEAD", "^HEAD", "HEAD:a.yaml"])("%j is not a revision", async (base) => {
  await expect(lint({ cwd: repository(FILES), base })).rejects.toThrow("name one branch, tag or commit");
});

test("outside a repository it says so", async () => {
  await expect(lint({ cwd: project(FILES), base: "main" })).rejects.toThrow("this is not a git repository");
});

test("with trackedOnly, a file that was never added provides nothing and breaks nothing", async () => {
  const cwd = repository({ "web.yaml": FILES["web.yaml"] });
  writeFiles(cwd, { "a.yaml": FILES["a.yaml"], "scratch.yaml": "apiVersion: v1\nkind: Pod\na: b: c\n" });
  const report = await lint({ cwd, trackedOnly: true });
  expect(brief(report)).toEqual(BROKEN);
  expect(report.skipped.map(({ file }) => file)).toEqual(["a.yaml", "scratch.yaml"]);

  git(cwd, "add", "a.yaml");
  expect(brief(await lint({ cwd, trackedOnly: true }))).toEqual([]);
});
