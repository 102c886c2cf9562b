import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { deployment, object } from "./objects.ts";
import { project } from "./project.ts";

export const FLUX_SOURCE = { kind: "GitRepository", name: "flux-system" };
export const REPO_URL = "https://git.example.com/team/fleet.git";

/** A Deployment that cannot start without this ConfigMap. */
export function needing(name, configMap, metadata = {}) {
  const containers = [{ name: "app", image: "example.com/app:1", envFrom: [{ configMapRef: { name: configMap } }] }];
  return deployment(name, { containers }, { metadata });
}

export function fluxKustomization(name, path, spec = {}) {
  return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, {
    metadata: { namespace: "flux-system" },
    spec: { path, sourceRef: FLUX_SOURCE, ...spec },
  });
}

export function application(name, source, spec = {}) {
  return object("argoproj.io/v1alpha1", "Application", name, {
    metadata: { namespace: "argocd" },
    spec: { source: { repoURL: REPO_URL, ...source }, destination: { namespace: name }, ...spec },
  });
}

export function chartFile(name, fields = {}) {
  return { apiVersion: "v2", name, version: "1.0.0", ...fields };
}

/** The names of the roots in each cluster. */
export function groupsOf({ summary }) {
  return summary.clusters.map(({ roots }) => roots.map(({ name }) => name));
}

/** Each finding as `rule file: the line that it points at`, read from the file itself. */
export function places({ findings }, cwd) {
  return findings.map(({ rule, file, line }) => {
    return `${rule} ${file}: ${readFileSync(join(cwd, file), "utf8").split("\n")[line - 1].trim()}`;
  });
}

export function usePath(...folders) {
  vi.stubEnv("PATH", folders.join(delimiter));
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A folder with a program of this name, written in JavaScript. */
export function fakeProgram(name, code) {
  const folder = project({ [name]: `#!${process.execPath}\n${code}` });
  chmodSync(join(folder, name), 0o755);
  return folder;
}
