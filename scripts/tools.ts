// Programs that tests and generators need, installed on first use from conda-forge.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const KUBERNETES_VERSION = "1.34.3";

/** The control plane that tests run against. conda-forge has 1.30.3, 1.31.4, 1.32.3, 1.33.4 and 1.34.3. */
export const CONTROL_PLANE_VERSION = process.env.CONTROL_PLANE_VERSION ?? KUBERNETES_VERSION;

/** The linter quotes the messages of the version whose schema it has. Older ones word some of them otherwise. */
export const IS_SCHEMA_VERSION = CONTROL_PLANE_VERSION === KUBERNETES_VERSION;

const TOOL_SETS = {
  controlPlane: [`kubernetes-server=${CONTROL_PLANE_VERSION}`, `kubernetes-client=${CONTROL_PLANE_VERSION}`, "etcd"],
  renderers: ["kustomize=5", "kubernetes-helm=4"],
  helm3: ["kubernetes-helm=3"],
  generators: ["helmfile=1", "jsonnet"],
  workflows: ["actionlint", "pre-commit"],
  node20: ["nodejs=20"],
  node24: ["nodejs=24"],
} satisfies Record<string, string[]>;

export type ToolSet = keyof typeof TOOL_SETS;

/** The folder that holds the set's programs. */
export function toolFolder(set: ToolSet): string {
  const packages = TOOL_SETS[set];
  const digest = createHash("sha256").update(packages.join(" ")).digest("hex").slice(0, 8);
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
  const prefix = join(cache, "k8s-placement-lint-tools", `${set}-${digest}`);
  const marker = join(prefix, ".complete");
  if (!existsSync(marker)) {
    rmSync(prefix, { recursive: true, force: true });
    install(prefix, packages);
    writeFileSync(marker, "");
  }
  return join(prefix, "bin");
}

function install(prefix: string, packages: readonly string[]): void {
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
  const run = spawnSync("micromamba", [...args, ...packages], { encoding: "utf8" });
  if (run.error) {
    throw new Error(
      `micromamba is needed to install ${packages.join(", ")} from conda-forge. ` +
        "Install it (https://mamba.readthedocs.io), put it on PATH and run this again.",
    );
  }
  if (run.status !== 0) throw new Error(`micromamba could not install ${packages.join(", ")}:\n${run.stderr}`);
}
