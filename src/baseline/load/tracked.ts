// Takes out what git does not track: a file that was never added must not stand in for one that the commit lacks.
import { join } from "node:path";
import type { Resource } from "../../kube/resource.ts";
import { type InputOptions, UsageError } from "../../model/options.ts";
import type { Root } from "../../model/root.ts";
import type { Environment } from "../../sources/environment.ts";
import { displayPath } from "../../workspace/files.ts";
import { findRepository } from "../../workspace/git/revision.ts";

export async function withoutUntracked(
  environments: readonly Environment[],
  options: InputOptions,
): Promise<Environment[]> {
  const repository = findRepository(options);
  if (!repository) throw new UsageError("--tracked-only needs a git repository");
  const paths = await repository.untracked();
  return environments.map((environment) => {
    const { cwd, roots, files, skipped } = environment;
    const untracked = new Set(paths.map((path) => displayPath(cwd, join(repository.path, path))));
    const dropped = [...files].filter((file) => untracked.has(file));
    return {
      ...environment,
      roots: roots.map((root) => without(root, untracked)),
      files: new Set([...files].filter((file) => !untracked.has(file))),
      skipped: [
        ...skipped.filter(({ file }) => !untracked.has(file)),
        ...dropped.map((file) => ({ file, reason: "not tracked by git; `git add` it to have it counted" })),
      ],
    };
  });
}

function without(root: Root, untracked: ReadonlySet<string>): Root {
  const tracked = (resources: Iterable<Resource>): Resource[] =>
    [...resources].filter(({ origin }) => !untracked.has(origin.file));
  return {
    ...root,
    resources: tracked(root.resources),
    declarations: tracked(root.declarations),
    problems: root.problems.filter(({ at }) => !untracked.has(at.origin.file)),
    graph: root.graph?.map((node) => ({ ...node, resources: tracked(node.resources) })),
  };
}
