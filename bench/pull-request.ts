// A one-file pull request on a Flux repository. It needs git and kustomize.
// BENCH_REPOSITORY is a Flux repository to use in place of the generated one. BENCH_RELEASE is the dist/cli.js of another
// release, whose full run is then what the pull request is compared with.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { dump } from "js-yaml";
import type { Report } from "../src/index.ts";
import type { Job } from "./measure.ts";

const APPLICATIONS = 90;

function writeRepository(top: string): void {
  function write(path: string, object: object): void {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), dump(object));
  }
  for (let i = 0; i < APPLICATIONS; i++) {
    const metadata = { name: `app-${i}`, namespace: "default" };
    const path = `apps/${metadata.name}`;
    const chart = { spec: { chart: "web", sourceRef: { kind: "HelmRepository", name: "charts" } } };
    const spec = { path, sourceRef: { kind: "GitRepository", name: "flux-system" } };
    write(`cluster/${metadata.name}.yaml`, {
      apiVersion: "kustomize.toolkit.fluxcd.io/v1",
      kind: "Kustomization",
      metadata,
      spec,
    });
    write(`${path}/kustomization.yaml`, { resources: ["values.yaml", "helmrelease.yaml"] });
    write(`${path}/values.yaml`, { apiVersion: "v1", kind: "ConfigMap", metadata, data: { "values.yaml": "{}" } });
    write(`${path}/helmrelease.yaml`, {
      apiVersion: "helm.toolkit.fluxcd.io/v2",
      kind: "HelmRelease",
      metadata,
      spec: { chart, valuesFrom: [{ kind: "ConfigMap", name: metadata.name }] },
    });
  }
}

/** Misspells the name of the values or the chart of one HelmRelease. Returns that file. */
function breakOneRelease(top: string, files: readonly string[]): string {
  const read = (file: string): string => readFileSync(join(top, file), "utf8");
  const reference = /((?:valuesFrom|chartRef):\n.*kind: \w+\n +name: \S+)/;
  const file = files.find((it) => it.endsWith("/helmrelease.yaml") && reference.test(read(it)));
  if (file === undefined) throw new Error("no helmrelease.yaml has valuesFrom or chartRef");
  writeFileSync(join(top, file), read(file).replace(reference, "$1x"));
  return file;
}

export function pullRequestJobs(scratch: string): Job[] {
  const { BENCH_REPOSITORY, BENCH_RELEASE } = process.env;
  const cwd = join(scratch, "repository");
  if (BENCH_REPOSITORY === undefined) writeRepository(cwd);
  else cpSync(BENCH_REPOSITORY, cwd, { recursive: true });
  const git = (...args: string[]): string =>
    execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", ...args], {
      cwd,
      encoding: "utf8",
    });
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--allow-empty", "--message", "base");
  const edited = breakOneRelease(cwd, git("ls-files").split("\n"));

  const lint = (cli: string, ...flags: string[]): string[] => [
    process.execPath,
    resolve(cli),
    ".",
    "--format",
    "json",
    ...flags,
  ];
  const change = (label: string): Job => ({
    label,
    cwd,
    command: lint("dist/cli.js", "--base", "HEAD", "--cache-dir", join(scratch, label)),
    check(stdout) {
      const errors = (JSON.parse(stdout) as Report).findings.filter(({ severity }) => severity === "error");
      if (errors.map(({ file }) => file).join() !== edited)
        throw new Error(`wrong findings: ${JSON.stringify(errors)}`);
    },
  });
  return [
    change("warm"),
    { ...change("cold"), prepare: () => rmSync(join(scratch, "cold"), { recursive: true, force: true }) },
    {
      label: "full run",
      cwd,
      command: BENCH_RELEASE === undefined ? lint("dist/cli.js", "--no-cache") : lint(BENCH_RELEASE),
      check(stdout) {
        if ((JSON.parse(stdout) as Report).summary.resources === 0) throw new Error("the full run read nothing");
      },
    },
  ];
}
