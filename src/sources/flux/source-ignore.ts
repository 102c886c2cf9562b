// The files that source-controller leaves out of an artifact: fluxcd/pkg, sourceignore/ and artifact/storage/archive.go.
import { basename, dirname, join, relative } from "node:path";
import ignore from "ignore";
import { getOrCreate } from "../../util/collections.ts";
import { textAt, textsAt, valueAt } from "../../util/json.ts";
import { memoize, memoizeText } from "../../util/memoize.ts";
import { isWithin, withForwardSlashes } from "../../workspace/files.ts";
import { filesIn } from "../../workspace/walk.ts";
import { LoadContext } from "../context.ts";

const ALWAYS = ".git/ .gitignore .gitmodules .gitattributes".split(" ");

/** These apply only where the source has no pattern of its own. */
const BY_DEFAULT = `*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml .gitlab-ci.yml
  appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml`.split(
  /\s+/,
);

interface Pattern {
  readonly directory: string;
  readonly text: string;
}

const patternsOf = (directory: string, text: string): Pattern[] =>
  text
    .split(/\r?\n/)
    .flatMap((line) => (line.trim() === "" || line.startsWith("#") ? [] : { directory, text: line.trimEnd() }));

const writtenByTop = memoize<LoadContext, Map<string, Pattern[]>>(() => new Map());

type Exclusion = (file: string) => string | undefined;
const exclusions = memoize<LoadContext, Map<string, Exclusion>>(() => new Map());

/** The pattern that leaves a file out, if one does. `spec` is that of the GitRepository. */
export function sourceIgnoreOf(top: string, spec: unknown, context: LoadContext): Exclusion {
  const key = JSON.stringify([top, valueAt(spec, "ignore"), valueAt(spec, "sparseCheckout")]);
  return getOrCreate(exclusions(context), key, () => memoizeText(exclusionOf(top, spec, context)));
}

function exclusionOf(top: string, spec: unknown, context: LoadContext): Exclusion {
  const { workspace } = context;
  const written = getOrCreate(writtenByTop(context), top, () =>
    filesIn(workspace.survey(top))
      .filter((file) => basename(file) === ".sourceignore")
      .sort((a, b) => a.length - b.length)
      .flatMap((file) => patternsOf(dirname(file), workspace.tryRead(file)?.text ?? "")),
  );
  const own = [...written, ...patternsOf(top, textAt(spec, "ignore") ?? "")];
  const builtIn = [...ALWAYS, ...(own.length > 0 ? [] : BY_DEFAULT)].map((text) => ({ directory: top, text }));
  // Unlike in git, each pattern is matched on its own and the last match wins, even below an ignored directory.
  const patterns = [...builtIn, ...own].map((it) => ({
    ...it,
    matcher: ignore({ ignorecase: false }).add(it.text.replace(/^!/, "")),
  }));
  const sparse = textsAt(spec, "sparseCheckout").map((directory) => join(top, directory));
  return (file) => {
    if (!isWithin(top, file)) return undefined;
    if (sparse.length > 0 && !sparse.some((directory) => isWithin(directory, file))) return "sparseCheckout";
    const below = memoizeText((directory) =>
      isWithin(directory, file) ? withForwardSlashes(relative(directory, file)) : "",
    );
    const last = patterns.findLast(
      ({ directory, matcher }) => below(directory) !== "" && matcher.ignores(below(directory)),
    );
    return last?.text.startsWith("!") ? undefined : last?.text;
  };
}
