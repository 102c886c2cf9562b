import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { dump } from "js-yaml";
import { describe, expect, test } from "vitest";
import { CLI, REPOSITORY, runCli } from "../support/bundle.ts";
import { configMap, container, deployment } from "../support/objects.ts";
import { project } from "../support/project.ts";

const needs = (name) =>
  deployment(name, { containers: [container({ envFrom: [{ configMapRef: { name: "settings" } }] })] });
const CLEAN = { "a.yaml": configMap("settings"), "b.yaml": needs("web") };
const LATE = { "a.yaml": needs("web"), "b.yaml": configMap("settings") };
const BROKEN = { "a.yaml": needs("web") };
const MANY = { "a.yaml": Array.from({ length: 3000 }, (_, i) => needs(`web-${i}`)) };

describe("exit status", () => {
  test.each([
    [CLEAN, ["--fail-on", "warning"], 0],
    [LATE, [], 0],
    [LATE, ["--fail-on", "warning"], 1],
    [BROKEN, [], 1],
    [BROKEN, ["--fail-on", "never"], 0],
    [{ "a.yaml": "apiVersion: v1\nkind: [" }, [], 1],
  ])("findings %#", (files, args, status) => {
    expect(runCli([".", ...args], { cwd: project(files) })).toMatchObject({ status, stderr: "" });
  });

  test.each([
    [["--formt", "json"], "Did you mean --format?"],
    [["--format", "xml"], "Allowed choices"],
    [["absent"], "cannot read absent: it does not exist"],
    [["--snapshot", "absent.yaml"], "absent.yaml"],
    [["--config", "a.yaml"], 'a.yaml:1:1: unknown key "apiVersion"'],
    [["rules", "missing-secrets"], 'did you mean "missing-secret"?'],
  ])("a wrong run: %j", (args, message) => {
    const { status, stdout, stderr } = runCli(args, { cwd: project(CLEAN) });
    expect([status, stdout]).toEqual([2, ""]);
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

test("--version, --help and rules answer on stdout", () => {
  const { version } = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
  expect(runCli(["--version"])).toMatchObject({ status: 0, stdout: `${version}\n` });
  expect(runCli(["--help"])).toMatchObject({ status: 0, stdout: expect.stringContaining("--snapshot") });
  expect(runCli(["rules"]).stdout).toMatch(/^unschedulable +error +\S/m);
  expect(runCli(["rules", "missing-key"]).stdout).toMatch(/^missing-key \(error\)/);
});

test("- reads standard input", () => {
  const { stdout } = runCli(["-", "--format", "json"], { cwd: project({}), input: dump(needs("web")) });
  expect(JSON.parse(stdout).findings).toMatchObject([{ rule: "missing-configmap", file: "<stdin>" }]);
});

test("there is colour on a terminal, unless NO_COLOR is set, and none in a pipe", () => {
  const cwd = project(BROKEN);
  const env = { PATH: process.env.PATH, TERM: "xterm" };
  const onTerminal = (more) =>
    spawnSync("script", ["-qec", `"${process.execPath}" "${CLI}"`, "/dev/null"], {
      cwd,
      env: { ...env, ...more },
      encoding: "utf8",
    }).stdout;
  expect(onTerminal({})).toContain("\x1b[31merror[missing-configmap]");
  expect(onTerminal({ NO_COLOR: "1" })).toMatch(/^error\[missing-configmap\]/);
  expect(runCli([], { cwd, env }).stdout).toMatch(/^error\[missing-configmap\]/);
});

describe("pipes", () => {
  const start = () => spawn(process.execPath, [CLI, "--format", "json"], { cwd: project(MANY) });

  test("a large report reaches a slow reader whole", async () => {
    const child = start();
    await once(child.stdout, "readable");
    await sleep(300);
    expect(JSON.parse(await text(child.stdout)).findings).toHaveLength(3000);
  });

  test("a reader that leaves early causes no noise, and the status still tells of the findings", async () => {
    const child = start();
    child.stdout.once("data", () => child.stdout.destroy());
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
    expect([status, stderr]).toEqual([1, ""]);
  });
});

test("an unreadable file or directory is named, and the rest is checked", () => {
  const cwd = project({
    "package.json": '{"type": "module"}',
    "m/a.yaml": needs("web"),
    "m/b.yaml": "",
    "m/c/d.yaml": "",
  });
  // Root can read anything, and nobody else may be able to read the checkout.
  cpSync(join(REPOSITORY, "dist"), join(cwd, "dist"), { recursive: true });
  const asNobody = 'if (process.getuid() === 0) process.setuid(65534); await import("./dist/cli.js")';
  chmodSync(cwd, 0o755);
  for (const path of ["m/b.yaml", "m/c"]) chmodSync(join(cwd, path), 0);
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", asNobody, "m", "--format", "json"], {
    cwd,
    encoding: "utf8",
  });
  chmodSync(join(cwd, "m/c"), 0o755);
  expect(JSON.parse(stdout).findings.map(({ message }) => message)).toEqual([
    expect.stringContaining("settings"),
    "m/b.yaml could not be read: permission denied (and 1 more like it)",
  ]);
});
