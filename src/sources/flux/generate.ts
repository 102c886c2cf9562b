// What Flux builds from a directory that has no kustomization.
import { basename, join, relative } from "node:path";
import ignore from "ignore";
import type { LoadContext } from "../context.ts";
import { ancestorsOf, isWithin, withForwardSlashes } from "../../workspace/files.ts";
import { kustomizationFileIn } from "../kustomize/file.ts";
import { type Directory } from "../../workspace/walk.ts";

/** The YAML files that the source controller leaves out of every artifact. */
const NEVER_INCLUDED =
  /^(\.(sops|flux)\.yaml|\.(gitlab-ci|travis|drone|goreleaser|appveyor)\.yml|cloudbuild\.yaml|codeship-.*\.yml)$/;

/** The directory's YAML files at any depth. A subdirectory with a kustomization stands for what is in it. */
export function entriesBelow(directory: string, top: string, sourceIgnore: string, context: LoadContext): string[] {
  const { snapshot, configFile } = context.settings;
  const own = new Set([...snapshot, configFile]);
  const rules = new Map([[top, ignore().add(sourceIgnore)]]);
  const learn = (path: string): void => {
    const text = context.workspace.tryRead(join(path, ".sourceignore"))?.text;
    if (text !== undefined)
      rules.set(
        path,
        ignore()
          .add(text)
          .add(path === top ? sourceIgnore : ""),
      );
  };
  const isLeftOut = (path: string): boolean =>
    [...rules].some(
      ([from, patterns]) => isWithin(from, path) && patterns.ignores(withForwardSlashes(relative(from, path))),
    );

  function visit({ path, entries }: Directory): string[] {
    learn(path);
    return entries.flatMap((entry) => {
      const file = typeof entry === "string" ? entry : kustomizationFileIn(entry.path, context);
      if (file === undefined) return typeof entry === "string" ? [] : visit(entry);
      if (typeof entry !== "string") return isLeftOut(file) ? [] : entry.path;
      return /\.ya?ml$/.test(file) && !NEVER_INCLUDED.test(basename(file)) && !own.has(file) && !isLeftOut(file)
        ? file
        : [];
    });
  }

  [...ancestorsOf(directory)].filter((it) => isWithin(top, it)).forEach(learn);
  return visit(context.workspace.walk(directory));
}
