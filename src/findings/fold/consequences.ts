// Folds a problem into the error that causes it. A suppressed or old error is gone by now, so it hides nothing.
import { getOrCreate, groupBy, unique } from "../../util/collections.ts";
import { nameOf } from "../../kube/identity.ts";
import { formatPath } from "../../util/json.ts";
import type { Resource } from "../../kube/resource.ts";
import { listOf } from "../../util/wording.ts";
import { ruleById } from "../../rules/index.ts";
import type { WeighedProblem } from "../evidence/index.ts";

/** Drops each problem that only follows from an error that is shown, and mentions it in that error's details. */
export function foldConsequences(shown: readonly WeighedProblem[]): WeighedProblem[] {
  const errors = groupBy(
    shown.filter(({ severity }) => severity === "error"),
    ({ problem }) => problem.at.resource,
  );
  const errorsOf = (resource: Resource | undefined, { cluster }: WeighedProblem): WeighedProblem[] =>
    (resource && errors.get(resource)?.filter((other) => other.cluster === cluster)) ?? [];

  /** Workloads that wait for each other have no first cause, and all stay. */
  function causeOf(weighed: WeighedProblem, passed: readonly WeighedProblem[] = []): WeighedProblem | undefined {
    const { at, waitsFor } = weighed.problem;
    if (passed.includes(weighed)) return undefined;
    const { coveredBy } = ruleById(weighed.rule);
    const covers = ({ rule, problem }: WeighedProblem): boolean =>
      rule === coveredBy && formatPath(problem.at.path) === formatPath(at.path);
    const cause = waitsFor
      ? errorsOf(waitsFor, weighed).find(({ rule }) => ruleById(rule).meansNoPodRuns)
      : coveredBy && errorsOf(at.resource, weighed).find(covers);
    return cause ? causeOf(cause, [...passed, weighed]) : weighed;
  }

  const consequences = new Map<WeighedProblem, WeighedProblem[]>();
  const kept = shown.filter((weighed) => {
    const cause = causeOf(weighed) ?? weighed;
    if (cause !== weighed) getOrCreate(consequences, cause, () => []).push(weighed);
    return cause === weighed;
  });
  return kept.map((weighed) => withConsequences(weighed, consequences.get(weighed) ?? []));
}

function withConsequences(cause: WeighedProblem, consequences: readonly WeighedProblem[]): WeighedProblem {
  if (consequences.length === 0) return cause;
  const { problem } = cause;
  const waiting = unique(
    consequences.flatMap(({ problem: { at, waitsFor } }) => (waitsFor && at.resource ? nameOf(at.resource) : [])),
  );
  const details = [
    ...(problem.details ?? []),
    ...consequences.flatMap(({ problem: consequence }) => (consequence.waitsFor ? [] : `also: ${consequence.message}`)),
    ...(waiting.length > 0 ? [`through pod affinity, this also keeps ${listOf(waiting)} waiting`] : []),
  ];
  return { ...cause, problem: { ...problem, details } };
}
