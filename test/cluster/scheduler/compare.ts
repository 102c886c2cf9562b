// Compares the linter with a recording of the real scheduler.
import { isDeepStrictEqual } from "node:util";
import { explain } from "../../../src/explain.ts";
import { lint } from "../../../src/lint.ts";
import { readRecording, SNAPSHOT, WORKLOADS } from "./recordings.ts";

const FIRST_REPLICA = ["unschedulable", "nodes-unavailable"];
const LATER_REPLICAS = ["replicas-unplaceable", "volume-multi-attach"];
const ADMISSION = ["limit-range", "invalid-manifest"];

/** Where the replicas go decides how many fit only if they attract each other, heed two keys, or take volumes. */
function orderMayMatter({ kind, spec: { template } }) {
  const { affinity, topologySpreadConstraints = [], volumes = [] } = template.spec;
  const repelled = affinity.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  const keys = new Set([...repelled, ...topologySpreadConstraints].map(({ topologyKey }) => topologyKey));
  const bindsVolumes =
    kind === "StatefulSet" || volumes.some((volume) => volume.persistentVolumeClaim?.claimName.startsWith("delayed-"));
  return affinity.podAffinity !== undefined || keys.size > 1 || bindsVolumes;
}

/** Yields `[what, scheduler's answer, linter's answer]`. */
function* answers(workload, real, explained, findings) {
  const worst = (rules) =>
    ["error", "warning"].find((level) =>
      findings.some(({ rule, severity }) => rules.includes(rule) && severity === level),
    );
  if (real.refused) {
    yield ["refusal by admission", "error", worst(ADMISSION)];
    return;
  }
  yield ["feasible nodes", real.nodes, explained.nodes.flatMap(({ name, fits }) => (fits ? name : [])).sort()];
  if (real.message) yield ["message", real.message, explained.kubernetes];
  const deserved = real.nodes.length > 0 ? undefined : real.preempts ? "warning" : "error";
  yield ["severity for the first replica", deserved, worst(FIRST_REPLICA)];
  if (real.placed === undefined) return;

  if (!orderMayMatter(workload)) yield ["replicas placed", real.placed, explained.placed];
  if (real.placed === workload.spec.replicas) {
    yield ["no error where all were placed", false, worst(["replicas-unplaceable"]) === "error"];
  } else {
    yield ["a finding where some were not", true, worst(LATER_REPLICAS) !== undefined];
  }
}

/** One entry for each question asked of each workload. */
export async function compare(folder) {
  const { workloads, verdicts } = readRecording(folder);
  const options = { cwd: folder, paths: [WORKLOADS], snapshot: [SNAPSHOT], config: false };
  const [explanation, report] = [await explain(options), await lint(options)];
  return workloads.flatMap((workload) => {
    const { name } = workload.metadata;
    const explained = explanation.workloads.find(({ resource }) => resource.name === name);
    const findings = report.findings.filter(({ resource }) => resource?.name === name);
    return [...answers(workload, verdicts[name], explained, findings)].map(([what, scheduler, linter]) => {
      return { folder, name, what, scheduler, linter, agrees: isDeepStrictEqual(scheduler, linter) };
    });
  });
}
