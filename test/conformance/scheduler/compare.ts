// Compares the linter with a recording of the real scheduler.
import { isDeepStrictEqual } from "node:util";
import { CONTROL_PLANE_VERSION, IS_SCHEMA_VERSION } from "../../../scripts/tools.ts";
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

const claimsIn = ({ volumes = [] }) => volumes.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []);

/** No kubelet runs two pods on one ReadWriteOncePod claim, and the scheduler then thinks that one eviction frees it. */
function usesOverheldClaim(workload, snapshot) {
  return claimsIn(workload.spec.template.spec).some((name) => {
    const claim = snapshot.find(({ metadata }) => metadata.name === name);
    const holders = snapshot.filter(
      ({ kind, spec, status }) => kind === "Pod" && status.phase === "Running" && claimsIn(spec).includes(name),
    );
    return claim.spec.accessModes.includes("ReadWriteOncePod") && holders.length > 1;
  });
}

/** Yields `[what, scheduler's answer, linter's answer]`. */
function* answers(workload, real, explained, findings, snapshot) {
  const worst = (rules) =>
    ["error", "warning"].find((level) =>
      findings.some(({ rule, severity }) => rules.includes(rule) && severity === level),
    );
  if (real.refused) {
    yield ["refusal by admission", "error", worst(ADMISSION)];
    return;
  }
  yield ["feasible nodes", real.nodes, explained.nodes.flatMap(({ name, fits }) => (fits ? name : [])).sort()];
  if (real.message && IS_SCHEMA_VERSION) yield ["message", real.message, explained.kubernetes];
  const deserved = real.nodes.length > 0 ? undefined : real.preempts ? "warning" : "error";
  if (!real.preempts || !usesOverheldClaim(workload, snapshot))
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
  const { snapshot, workloads, verdicts } = readRecording(folder);
  const options = {
    cwd: folder,
    paths: [WORKLOADS],
    snapshot: [SNAPSHOT],
    config: false,
    kubernetesVersion: CONTROL_PLANE_VERSION,
  };
  const [explanation, together] = [await explain(options), await lint(options)];
  const results = [];
  for (const workload of workloads) {
    const { name } = workload.metadata;
    const real = verdicts[name];
    // A claim that several workloads share gives one finding, on one of them.
    const sharesClaims = real.placed < workload.spec.replicas && claimsIn(workload.spec.template.spec).length > 0;
    const report = sharesClaims ? await lint({ ...options, paths: ["-"], stdin: JSON.stringify(workload) }) : together;
    const findings = report.findings.filter(({ resource }) => resource?.name === name);
    const explained = explanation.workloads.find(({ resource }) => resource.name === name);
    for (const [what, scheduler, linter] of answers(workload, real, explained, findings, snapshot)) {
      results.push({ folder, name, what, scheduler, linter, agrees: isDeepStrictEqual(scheduler, linter) });
    }
  }
  return results;
}
