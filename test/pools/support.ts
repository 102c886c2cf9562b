import { explain } from "../../src/explain.ts";
import { container, deployment } from "../support/objects.ts";
import { project } from "../support/project.ts";

export const ARCH = "kubernetes.io/arch";
export const ZONE = "topology.kubernetes.io/zone";
export const INSTANCE_TYPE = "node.kubernetes.io/instance-type";

export const selecting = (nodeSelector, rest) => ({ nodeSelector, ...rest });
export const requesting = (limits, rest) => ({ containers: [container({ resources: { limits } })], ...rest });
export const requiring = (...matchExpressions) => ({
  affinity: {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions }] } },
  },
});
export const TOLERANT = { tolerations: [{ operator: "Exists" }] };

function explainFiles(files) {
  const paths = Object.keys(files).filter((name) => name !== "snapshot.yaml" && !/^\.|\.tf$/.test(name));
  const terraform = Object.keys(files).some((name) => name.endsWith(".tf")) ? ["infra"] : [];
  return explain({
    cwd: project(files),
    paths: [...terraform, ...paths],
    snapshot: "snapshot.yaml" in files ? ["snapshot.yaml"] : [],
  });
}

/** The pools in these files, by name. Terraform goes in infra/. */
export async function poolsIn(files) {
  const { pools } = await explainFiles({ ...files, "app.yaml": deployment("app") });
  return Object.fromEntries(pools.map((pool) => [pool.name, pool]));
}

/** The names of the pools that take the pod, with "?" after one that may. */
export async function takers(files, podSpec, options) {
  const { workloads } = await explainFiles({ ...files, "app.yaml": deployment("app", podSpec, options) });
  return workloads[0].pools.flatMap(({ name, fits, undecided }) => (fits ? name : undecided ? `${name}?` : []));
}
