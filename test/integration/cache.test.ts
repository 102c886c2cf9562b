// The cache of renders, with the real kustomize and helm.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { toolFolder } from "../../scripts/tools.ts";
import { lint } from "../../src/index.ts";
import { trimDirectory } from "../../src/workspace/cache.ts";
import { CLI } from "../support/bundle.ts";
import { edit, envFrom, repository } from "../support/changes.ts";
import { configMap, container, deployment, secret } from "../support/objects.ts";
import { brief, project, writeFiles } from "../support/project.ts";

const MARKER = "Zq9canary";
const FILES = {
  "config/kustomization.yaml": {
    resources: ["login.yaml"],
    configMapGenerator: [{ name: "flags", envs: ["flags.env"], options: { disableNameSuffixHash: true } }],
  },
  "config/flags.env": "BETA=off\n",
  "config/login.yaml": secret("login", { password: MARKER }),
  "base/kustomization.yaml": { resources: ["web.yaml"] },
  "base/web.yaml": deployment("web", {
    containers: [
      container({
        envFrom: [{ secretRef: { name: "login" } }],
        env: [{ name: "A", valueFrom: { configMapKeyRef: { name: "flags", key: "BETA" } } }],
      }),
    ],
  }),
  "web/kustomization.yaml": { resources: ["../base"], patches: [{ path: "patch.yaml" }] },
  "web/patch.yaml": { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "web" }, spec: { replicas: 2 } },
  "chart/Chart.yaml": { apiVersion: "v2", name: "chart", version: "1.0.0" },
  "chart/values.yaml": { config: "flags" },
  "chart/templates/api.yaml": deployment("api", envFrom("{{ .Values.config }}")),
  "chart/templates/token.yaml": secret("token", { token: MARKER }),
};
const paths = ["config", "web", "chart"];

/** Puts wrappers on PATH, and returns a function that gives the renders since it was last called. */
function countRenders(version = "") {
  const wrap = (name) =>
    `#!/bin/sh\n[ "$1" = version ] && echo ${version} || echo ${name} >> "\${0%/*}/log"\nexec ${toolFolder("renderers")}/${name} "$@"\n`;
  const folder = project({ kustomize: wrap("kustomize"), helm: wrap("helm"), log: "" });
  for (const name of ["kustomize", "helm"]) chmodSync(join(folder, name), 0o755);
  vi.stubEnv("PATH", folder + delimiter + process.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  return () => {
    const calls = readFileSync(join(folder, "log"), "utf8").split("\n").filter(Boolean).sort();
    writeFileSync(join(folder, "log"), "");
    return calls;
  };
}
const entriesOf = (cacheDir) => readdirSync(join(cacheDir, "renders")).map((name) => join(cacheDir, "renders", name));

test("a root that both sides share is rendered once, and with a warm cache not at all", async () => {
  const [cwd, cacheDir, renders] = [repository(FILES), project({}), countRenders()];
  edit(cwd, "config/login.yaml", "name: login", "name: logon");
  const ask = async (options) => brief(await lint({ cwd, paths, base: "HEAD", ...options }));
  // The fault is in one root, and the pod that it stops is in another.
  const expected = ["error missing-secret Deployment/web"];
  expect([await ask({ cache: false }), renders()]).toEqual([expected, ["helm", "kustomize", "kustomize", "kustomize"]]);
  expect([await ask({ cacheDir }), renders().length]).toEqual([expected, 4]);
  expect([await ask({ cacheDir }), renders()]).toEqual([expected, []]);
});

test("another checkout uses the same entries, and another renderer does not", async () => {
  const [cacheDir, renders] = [project({}), countRenders()];
  await lint({ cwd: project(FILES), paths, cacheDir });
  renders();
  const cwd = project(FILES);
  await lint({ cwd, paths, cacheDir });
  expect(renders()).toEqual([]);
  const upgraded = countRenders("v99");
  await lint({ cwd, paths, cacheDir });
  expect(upgraded()).toHaveLength(3);
});

test("an entry holds no Secret value, and a damaged one is a miss", async () => {
  const [cwd, cacheDir, renders] = [project(FILES), project({}), countRenders()];
  const first = await lint({ cwd, paths, cacheDir });
  const [flipped, cut, emptied] = entriesOf(cacheDir);
  for (const entry of entriesOf(cacheDir))
    expect(readFileSync(entry, "latin1")).not.toMatch(/Zq9canary|WnE5Y2FuYXJ5|kind/);
  writeFileSync(
    flipped,
    readFileSync(flipped).map((byte, i) => (i === 40 ? byte ^ 1 : byte)),
  );
  writeFileSync(cut, readFileSync(cut).subarray(0, 50));
  writeFileSync(emptied, "");
  renders();
  expect(await lint({ cwd, paths, cacheDir })).toEqual(first);
  expect(renders()).toHaveLength(3);
});

test("runs that share a cache agree", async () => {
  const [cwd, cacheDir] = [project(FILES), project({})];
  const runs = Array.from({ length: 4 }, () =>
    spawn(process.execPath, [CLI, ...paths, "--cache-dir", cacheDir], { cwd, stdio: "ignore" }),
  );
  expect(await Promise.all(runs.map(async (run) => (await once(run, "exit"))[0]))).toEqual([0, 0, 0, 0]);
  expect(entriesOf(cacheDir)).toHaveLength(3);
});

test("the entries that were used longest ago go first", () => {
  const folder = project({ old: "12345", recent: "12345", newest: "12345" });
  ["old", "recent", "newest"].forEach((name, i) => utimesSync(join(folder, name), i + 1, i + 1));
  trimDirectory(folder, 10);
  expect(readdirSync(folder).sort()).toEqual(["newest", "recent"]);
});

const anyFile = fc.constantFrom(...Object.keys(FILES));
const whenThere = (change) => (cwd, file, text) =>
  existsSync(join(cwd, file)) && statSync(join(cwd, file)).isFile() && change(join(cwd, file), text);
const CHANGES = {
  edit: whenThere((path, word) => writeFileSync(path, readFileSync(path, "utf8").replace(word, `${word}x`))),
  rename: whenThere((path) => renameSync(path, path.replace(/(\.\w+)$/, "-2$1"))),
  delete: whenThere((path) => rmSync(path)),
  add: (cwd, _file, word) => writeFiles(cwd, { [`chart/templates/${word}.yaml`]: configMap(`${word.toLowerCase()}x`) }),
  restore: (cwd, file) => writeFiles(cwd, { [file]: FILES[file] }),
};

test("after any edits, a warm cache gives the report that no cache gives", async () => {
  const cacheDir = project({});
  const change = fc.tuple(
    fc.constantFrom("edit", "edit", ...Object.keys(CHANGES)),
    anyFile,
    fc.constantFrom("flags", "login", "BETA", "web"),
  );
  const reports = new Set();
  const property = fc.asyncProperty(
    fc.array(change, { minLength: 1, maxLength: 3 }),
    fc.constantFrom("HEAD", undefined),
    async (changes, base) => {
      const cwd = repository(FILES);
      for (const [name, file, word] of changes) {
        CHANGES[name](cwd, file, word);
        const ask = (options) => lint({ cwd, paths, base, ...options }).catch(({ message }) => message);
        const [warm, cold] = await Promise.all([ask({ cacheDir }), ask({ cache: false })]);
        expect(warm).toEqual(cold);
        reports.add(JSON.stringify(warm.findings));
      }
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 20 });
  expect(reports.size).toBeGreaterThan(5);
});
