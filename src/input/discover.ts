// Paths to roots: finds what is applied, and by what.
import { UsageError } from "../model/options.ts";
import type { Contents, Root } from "../model/root.ts";
import type { LoadContext } from "./context.ts";
import { terraformIn } from "./discovery/terraform.ts";
import { joinContents, NO_CONTENTS, readManifestFile, readManifests, unreadable } from "./manifests.ts";
import { type Apply, appliesOf } from "./paths.ts";
import { SourceText } from "./source-text.ts";
import { directoriesIn, filesIn, hasManifestExtension, walk } from "./walk.ts";

export async function discoverRoots(context: LoadContext): Promise<Root[]> {
  const { applier, namespace, snapshot, configFile } = context.settings;
  const seen = new Set([...snapshot, configFile]);
  const read = (path: string, named: boolean): Contents => {
    if (seen.has(path)) return NO_CONTENTS;
    seen.add(path);
    return readManifestFile(path, context, { namespace, named });
  };

  const roots: Root[] = [];
  async function addTerraform(paths: readonly string[], sequence: number): Promise<void> {
    const unseen = paths.filter((path) => !seen.has(path));
    const terraform = await terraformIn(unseen, sequence, context);
    roots.push(...terraform.roots);
    for (const path of terraform.consumed) seen.add(path);
  }

  async function contentsOf(apply: Apply, sequence: number): Promise<Contents> {
    if (apply.kind === "files") {
      await addTerraform(apply.paths, sequence);
      return joinContents(apply.paths.map((path) => read(path, true)));
    }
    if (apply.kind === "stdin") {
      context.examined.add("<stdin>");
      return readManifests(new SourceText("<stdin>", await context.readStdin()), { namespace });
    }
    const tree = walk(apply.path, context);
    await addTerraform(filesIn(tree), sequence);
    const problems = directoriesIn(tree)
      .flatMap((directory) => directory.unreadable)
      .map(({ path, cause }) => unreadable(context.display(path), cause));
    const files = filesIn(tree).filter(hasManifestExtension);
    return joinContents([...files.map((path) => read(path, false)), { ...NO_CONTENTS, problems }]);
  }

  for (const [sequence, apply] of (await appliesOf(context)).entries()) {
    const contents = await contentsOf(apply, sequence);
    roots.push({
      ...contents,
      name: apply.name,
      applier: applier === "auto" ? "kubectl" : applier,
      sequence,
    });
  }
  if (context.examined.size + context.skipped.length === 0 && roots.every((root) => root.problems.length === 0)) {
    throw new UsageError(`no .yaml, .yml, .json or .tf file in ${roots.map((root) => root.name).join(", ")}`);
  }
  return roots;
}
