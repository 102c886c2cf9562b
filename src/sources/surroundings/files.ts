import { join } from "node:path";
import { unique } from "../../util/collections.ts";
import { memoize } from "../../util/memoize.ts";
import { filesIn } from "../../workspace/walk.ts";
import { LoadContext } from "../context.ts";

/** A walk leaves these out, and pipelines live in them. */
const PIPELINE_DIRECTORIES =
  ".github .gitlab .circleci .buildkite .ci .tekton .taskfiles .woodpecker .forgejo .gitea .mise .just".split(" ");

/** The files of the repositories that hold the linted paths. Outside git, those below the linted directories. */
export const repositoryFiles = memoize(({ workspace, settings }: LoadContext): string[] => {
  const tops = settings.paths.flatMap((path) => {
    const repository = path === "-" ? undefined : workspace.repositoryOf(path);
    if (repository !== undefined) return [repository, ...PIPELINE_DIRECTORIES.map((name) => join(repository, name))];
    return workspace.kindOf(path) === "directory" ? [path] : [];
  });
  return unique(unique(tops).flatMap((top) => filesIn(workspace.survey(top))));
});
