// Controllers that restart a workload when its config changes: Stakater's Reloader and Wave.
import { isTrueText, own } from "../../util/json.ts";
import { annotationOf, type Resource } from "../../kube/resource.ts";
import type { Workload } from "../../kube/workload.ts";

const RELOADER = "reloader.stakater.com";

export function isReloaded(workload: Workload, config: Resource): boolean {
  const valueOf = (key: string): string | undefined =>
    annotationOf(workload.resource, key) ?? own(workload.annotations, key);
  const lists = (key: string): boolean =>
    (valueOf(key) ?? "").split(",").some((pattern) => mayMatch(pattern.trim(), config.name));
  const kind = config.kind.toLowerCase();

  if (isTrueText(valueOf("wave.pusher.com/update-on-config-change"))) return true;
  if (isTrueText(annotationOf(config, `${RELOADER}/ignore`)) || lists(`${kind}s.exclude.${RELOADER}/reload`))
    return false;
  return (
    isTrueText(valueOf(`${RELOADER}/auto`)) ||
    isTrueText(valueOf(`${kind}.${RELOADER}/auto`)) ||
    lists(`${kind}.${RELOADER}/reload`) ||
    (isTrueText(valueOf(`${RELOADER}/search`)) && isTrueText(annotationOf(config, `${RELOADER}/match`)))
  );
}

/** Reloader takes a regular expression. Running one from a pull request could hang, so only its plain start counts. */
function mayMatch(pattern: string, name: string): boolean {
  const special = pattern.search(/.[*?{]|[+([|\\^$]/);
  return special < 0 ? pattern === name : pattern.includes("|") || name.startsWith(pattern.slice(0, special));
}
