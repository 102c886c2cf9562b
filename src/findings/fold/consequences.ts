// One cause gives one finding. This runs on what is left to show, so a fault that is suppressed or old hides nothing.
import { getOrCreate, groupBy, unique } from "../../util/collections.ts";
import { nameOf } from "../../kube/identity.ts";
import { formatPath } from "../../util/json.ts";
import type { Resource } from "../../kube/resource.ts";
import { listOf } from "../../util/wording.ts";
import type { Detection } from "../check.ts";

/** Of two errors at one field, the rule whose finding goes, and the rule whose fix also mends it. */
const COVERED_BY: Readonly<Record<string, string>> = {
  "missing-configmap": "invalid-manifest",
  "missing-secret": "invalid-manifest",
  "missing-key": "invalid-manifest",
  "missing-pvc": "invalid-manifest",
  "missing-service-account": "invalid-manifest",
  "missing-priority-class": "invalid-manifest",
  "missing-runtime-class": "invalid-manifest",
  "quota-exceeded": "unschedulable",
};

/** Drops each finding that only follows from an error that is shown, and tells of it there. */
export function withoutEchoes(shown: readonly Detection[]): Detection[] {
  const errors = groupBy(
    shown.filter(({ severity }) => severity === "error"),
    ({ problem }) => problem.at.resource,
  );
  const errorsOf = (resource: Resource | undefined, { cluster }: Detection): Detection[] =>
    (resource && errors.get(resource)?.filter((other) => other.cluster === cluster)) ?? [];

  /** Workloads that wait for each other have no first cause, and all stay. */
  function causeOf(detection: Detection, passed: readonly Detection[] = []): Detection | undefined {
    const { at, waitsFor } = detection.problem;
    if (passed.includes(detection)) return undefined;
    const coveredBy = COVERED_BY[detection.rule];
    const covers = ({ rule, problem }: Detection): boolean =>
      rule === coveredBy && formatPath(problem.at.path) === formatPath(at.path);
    const cause = waitsFor
      ? errorsOf(waitsFor, detection).find(({ rule }) => rule === "unschedulable" || rule === "nodes-unavailable")
      : coveredBy && errorsOf(at.resource, detection).find(covers);
    return cause ? causeOf(cause, [...passed, detection]) : detection;
  }

  const echoes = new Map<Detection, Detection[]>();
  const kept = shown.filter((detection) => {
    const cause = causeOf(detection) ?? detection;
    if (cause !== detection) getOrCreate(echoes, cause, () => []).push(detection);
    return cause === detection;
  });
  return kept.map((detection) => withEchoes(detection, echoes.get(detection) ?? []));
}

function withEchoes(cause: Detection, echoes: readonly Detection[]): Detection {
  if (echoes.length === 0) return cause;
  const { problem } = cause;
  const waiting = unique(
    echoes.flatMap(({ problem: { at, waitsFor } }) => (waitsFor && at.resource ? nameOf(at.resource) : [])),
  );
  const details = [
    ...(problem.details ?? []),
    ...echoes.flatMap(({ problem: echo }) => (echo.waitsFor ? [] : `also: ${echo.message}`)),
    ...(waiting.length > 0 ? [`through pod affinity, this also keeps ${listOf(waiting)} waiting`] : []),
  ];
  return { ...cause, problem: { ...problem, details } };
}
