// A repository that already has a fault, and the changes that people make to it.
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { commitAll } from "./git.ts";
import { configMap, container, deployment, node } from "./objects.ts";
import { project, writeFiles } from "./project.ts";

export const envFrom = (name) => ({ containers: [container({ envFrom: [{ configMapRef: { name } }] })] });

export function envKey(name, key, ref = "configMapKeyRef") {
  return { containers: [container({ env: [{ name: "VALUE", valueFrom: { [ref]: { name, key } } }] })] };
}

/** A repository whose one commit has these files. */
export function repository(files) {
  const cwd = project(files);
  commitAll(cwd, "base");
  return cwd;
}

export function edit(cwd, file, from, to) {
  const text = readFileSync(join(cwd, file), "utf8");
  if (!text.includes(from)) throw new Error(`${file} has no ${from}`);
  writeFileSync(join(cwd, file), text.replace(from, to));
}

export const remove = (cwd, file) => rmSync(join(cwd, file), { recursive: true });
export const rename = (cwd, from, to) => renameSync(join(cwd, from), join(cwd, to));

const CONFIG = ".k8s-placement-lint.yaml";

export const SHOP = {
  [CONFIG]: {
    paths: ["manifests"],
    snapshot: ["snapshot.yaml"],
    nodePools: [{ name: "batch", labels: { pool: "batch", disk: "ssd" }, taints: [] }],
  },
  "snapshot.yaml": [
    node("general-1"),
    node("batch-1", { labels: { pool: "batch", disk: "ssd" } }),
    configMap("shared", { REGION: "eu" }),
    deployment("reports", envFrom("shared")),
    deployment("long-broken", envFrom("never-there")),
  ],
  "manifests/00-flags.yaml": configMap("flags", { BETA: "off" }),
  "manifests/00-settings.yaml": configMap("settings", { DB_HOST: "db-1" }),
  "manifests/00-shared.yaml": configMap("shared", { REGION: "eu" }),
  "manifests/api.yaml": deployment("api", envKey("settings", "DB_HOST")),
  "manifests/indexer.yaml": deployment("indexer", { nodeSelector: { disk: "ssd" } }),
  "manifests/legacy.yaml": deployment("legacy", envFrom("lost-long-ago")),
  "manifests/web.yaml": deployment("web", envFrom("flags")),
};

/** Each with the findings that it brings, and where the first of them shows its cause. */
export const CHANGES = [
  { name: "nothing", make: () => {}, findings: [] },
  {
    name: "moved lines and a renamed file",
    make(cwd) {
      edit(cwd, "manifests/legacy.yaml", "apiVersion", "# Moved down.\n\napiVersion");
      rename(cwd, "manifests/legacy.yaml", "manifests/old-app.yaml");
    },
    findings: [],
  },
  {
    name: "a new workload with a fault",
    make: (cwd) => writeFiles(cwd, { "manifests/new.yaml": deployment("new", envFrom("lost-long-ago")) }),
    findings: ["error missing-configmap Deployment/new"],
  },
  {
    name: "a deleted ConfigMap",
    make: (cwd) => remove(cwd, "manifests/00-flags.yaml"),
    findings: ["error missing-configmap Deployment/web"],
    cause: "manifests/00-flags.yaml:4",
  },
  {
    name: "a deleted ConfigMap that the snapshot still has, and only a running workload reads",
    make: (cwd) => remove(cwd, "manifests/00-shared.yaml"),
    findings: ["warning missing-configmap Deployment/reports"],
    cause: "manifests/00-shared.yaml:4",
  },
  {
    name: "a renamed key",
    make: (cwd) => edit(cwd, "manifests/00-settings.yaml", "DB_HOST", "DATABASE_HOST"),
    findings: ["error missing-key Deployment/api"],
    cause: "manifests/00-settings.yaml:6",
  },
  {
    name: "a pool that lost a label",
    make: (cwd) => edit(cwd, CONFIG, "      disk: ssd\n", ""),
    findings: ["error unschedulable Deployment/indexer"],
    cause: `${CONFIG}:9`,
  },
  {
    name: "a pool that gained a taint",
    make: (cwd) => edit(cwd, CONFIG, "taints: []", "taints: [dedicated=batch:NoSchedule]"),
    findings: ["error unschedulable Deployment/indexer"],
    cause: `${CONFIG}:10`,
  },
  {
    name: "a changed value that nothing restarts for",
    make: (cwd) => edit(cwd, "manifests/00-settings.yaml", "db-1", "db-2"),
    findings: ["warning stale-config Deployment/api"],
    cause: "manifests/00-settings.yaml:6",
  },
];
