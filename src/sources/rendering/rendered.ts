import { unique } from "../../util/collections.ts";
import { isUnknown } from "../../kube/unknown.ts";
import type { InputProblem } from "../../model/problem.ts";
import type { Contents, Root } from "../../model/root.ts";
import type { Field } from "../../kube/resource.ts";
import { joinContents, NO_CONTENTS } from "../manifests/read.ts";

/** What one source gives: a kustomization, a chart or a directory. */
export interface Rendered extends Contents, Pick<Root, "chart" | "releases" | "unseenNamespaces" | "bases" | "strays"> {
  /** The files and directories that it is made from, which are not to be linted on their own. */
  readonly uses?: readonly string[];
}

export function joinRendered(parts: readonly Rendered[]): Rendered {
  return {
    ...joinContents(parts),
    chart: parts.find((part) => part.chart)?.chart,
    releases: parts.flatMap((part) => part.releases ?? []),
    unseenNamespaces: unique(parts.flatMap((part) => part.unseenNamespaces ?? [])),
    bases: unique(parts.flatMap((part) => part.bases ?? [])),
    strays: () => parts.flatMap((part) => part.strays?.() ?? []),
    uses: parts.flatMap((part) => part.uses ?? []),
  };
}

/** A source that could not be seen, and so may put anything in its namespace, or in any if that is not known. */
export function unseen(namespace: string | undefined, ...problems: InputProblem[]): Rendered {
  const unseenNamespaces = [namespace === undefined || isUnknown(namespace) ? "*" : namespace];
  return { ...NO_CONTENTS, problems, unseenNamespaces };
}

export const MISSING_RENDERER = "missing renderer";

const DOWNLOADS = {
  kustomize: "install kustomize or kubectl, and put it on PATH",
  helm: "install Helm 3 or 4, and put it on PATH",
};

export function missingRenderer(program: keyof typeof DOWNLOADS, subject: string, at: Field): InputProblem {
  return {
    rule: "unchecked",
    at,
    message: `${subject} was not checked, because ${program} is not installed`,
    help: DOWNLOADS[program],
    key: MISSING_RENDERER,
  };
}
