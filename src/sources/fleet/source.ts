// Rancher Fleet: a directory with a fleet.yaml is a bundle, which Fleet installs as a Helm release.
import { dirname, sep } from "node:path";
import { groupBy, unique } from "../../util/collections.ts";
import { ancestorsOf } from "../../workspace/files.ts";
import type { Source, SourceCandidate } from "../source.ts";

interface Bundle extends SourceCandidate {
  readonly path: string;
  readonly reads: readonly string[];
}

export const fleet: Source<Bundle> = {
  name: "fleet",
  manual: {
    reads: "Rancher Fleet bundles (`fleet.yaml`), once for each target",
    needs: "`kustomize` or `helm`, if the bundle does",
  },

  find(inventory, { context: { workspace } }) {
    const directories = inventory.all
      .filter((file) => file.endsWith(`${sep}fleet.yaml`))
      // A manifest may happen to have this name.
      .filter((file) => !/^apiVersion:/m.test(workspace.tryRead(file)?.text ?? ""))
      .map((file) => dirname(file));
    if (directories.length === 0) return [];
    const bundles = new Set(directories);
    const owned = groupBy(inventory.all, (file) => [...ancestorsOf(dirname(file))].find((it) => bundles.has(it)));
    return directories.map((path) => {
      const files = owned.get(path) ?? [];
      return {
        path: workspace.canonical(path),
        reads: files,
        claims: [...files, ...unique(files.map((file) => dirname(file)))],
      };
    });
  },

  render: async ({ path, reads }, services) => (await import("./bundle.ts")).bundleRoots(path, reads, services),
};
