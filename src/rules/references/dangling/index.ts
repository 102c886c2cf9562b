import type { Cluster } from "../../../cluster/cluster.ts";
import { resolveReference } from "../../../cluster/providers/reference.ts";
import { appliedLinks, type Link, secretProviderLinks } from "../../../cluster/references/index.ts";
import { appliedWorkloads } from "../../../cluster/workloads.ts";
import { textAt } from "../../../util/json.ts";
import { unique } from "../../../util/collections.ts";
import { keyOf, nameOf } from "../../../kube/identity.ts";
import { memoize } from "../../../util/memoize.ts";
import { type Field, fieldOf, is, isUnknownAt, type Resource } from "../../../kube/resource.ts";
import { isUnknown } from "../../../kube/unknown.ts";
import { listOf } from "../../../util/wording.ts";
import type { Problem } from "../../../model/problem.ts";
import type { Rule } from "../../rule.ts";
import { isRefused } from "../../../apiserver/validation/refused.ts";
import { describeAbsence } from "../absence.ts";
import { podReferences } from "../pod-references.ts";
import { selectorProblems } from "./selectors.ts";

const nameProblems = memoize((cluster: Cluster) => {
  const problems = new Map<string, Problem>();
  const undecided: Resource[] = [];
  for (const link of [...appliedLinks(cluster), ...appliedWorkloads(cluster).flatMap(secretProviderLinks)]) {
    const { from, at, target } = link;
    const { verb, effect } = link.edge;
    if (effect === undefined) continue;
    const resolution = resolveReference(cluster, link);
    let problem: Problem | undefined;
    if (resolution.status === "provided") problem = missingPort(link, effect, resolution.object);
    else if (resolution.status !== "missing") undecided.push(from);
    else if (!isReportedForPods(cluster).has(keyOf(target))) {
      const { clause, details, ...absence } = describeAbsence(cluster, target, resolution);
      const name = target.namespace === from.namespace ? `${target.kind} ${target.name}` : nameOf(target);
      problem = {
        ...absence,
        at,
        message: `${nameOf(from)} ${verb} ${name}, ${clause}`,
        details: [...details, effect],
      };
    }
    if (problem && !problems.has(problem.message)) problems.set(problem.message, problem);
  }
  return { problems: [...problems.values()], undecided };
});

/** One cause gives one finding, and a pod's is the graver. */
const isReportedForPods = memoize((cluster: Cluster) => {
  const missing = podReferences(cluster).filter(({ resolution }) => resolution.status === "missing");
  return new Set(missing.map(({ reference }) => keyOf(reference.target)));
});

function portOf({ from, at, edge: { ports = [] } }: Link): { value: string; at: Field } | undefined {
  return ports.flatMap((below) => {
    const path = [...at.path.slice(0, -1), ...below];
    const value = textAt(from.body, ...path);
    return value ? { value, at: fieldOf(from, ...path) } : [];
  })[0];
}

function missingPort(link: Link, effect: string, service: Resource | undefined): Problem | undefined {
  const { from, target } = link;
  const port = portOf(link);
  if (!port || !service || !is(service, "Service") || isUnknownAt(fieldOf(service, "spec", "ports"))) return undefined;
  const { ports = [], type } = service.body.spec ?? {};
  const exposes = ports.some(
    ({ name, port: number }) => name === port.value || String(number) === port.value || isUnknown(name),
  );
  if (exposes || ports.length === 0 || type === "ExternalName" || isUnknown(port.value)) return undefined;
  const meant = ports.find(({ targetPort }) => String(targetPort) === port.value) ?? ports[0];
  return {
    at: port.at,
    message: `${nameOf(from)} routes to port ${port.value} of Service ${target.name}, which has no such port`,
    label: `it has ${listOf(ports.map(({ name, port: number = 0 }) => (name ? `${number} (${name})` : String(number))))}`,
    details: [effect],
    help: `use a port of the Service, not of its pods, such as number ${meant?.port ?? 80}`,
    target,
    key: `port ${port.value}`,
  };
}

export const danglingReference: Rule = {
  id: "dangling-reference",
  severity: "warning",
  admission: "warn",
  summary: "A Service, Ingress, HPA, PDB or role binding points at nothing.",
  description:
    "The apply succeeds, but the object has no effect: a selector matches no pod, or a name matches no Service, " +
    "port, certificate, workload, role, ServiceAccount or SecretProviderClass.",
  check: (cluster) =>
    [...nameProblems(cluster).problems, ...selectorProblems(cluster).problems].filter(
      ({ at }) => !at.resource || !isRefused(at.resource),
    ),
  coverage(cluster) {
    const names = unique([...nameProblems(cluster).undecided, ...selectorProblems(cluster).undecided].map(nameOf));
    return {
      notChecked: names.length > 0 ? [`the targets of ${listOf(names, 3)}: they may come from outside the input`] : [],
    };
  },
};
