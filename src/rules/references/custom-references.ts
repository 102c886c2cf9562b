// References in a custom resource of an unknown operator. Its fields only look like references, so one is reported
// only if `--base` shows that it resolved before.
import { Cluster } from "../../cluster/cluster.ts";
import { resolveReference } from "../../cluster/providers/reference.ts";
import { appliedLinks } from "../../cluster/references/index.ts";
import { keyOf, nameOf } from "../../kube/identity.ts";
import type { Problem } from "../../model/problem.ts";
import { groupBy } from "../../util/collections.ts";
import { describeAbsence } from "./absence.ts";
import { podReferences } from "./pod-references.ts";

export function* brokenCustomReferences(cluster: Cluster, type: string): Iterable<Problem> {
  if (!cluster.before) return;
  const ofPods = new Set(
    podReferences(cluster).map(({ workload, reference }) => keyOf(workload.resource) + keyOf(reference.target)),
  );
  const links = appliedLinks(cluster).filter(({ edge, target }) => edge.isInferred && target.type === type);
  for (const [pair, [link]] of groupBy(links, ({ from, target }) => keyOf(from) + keyOf(target))) {
    const { from, at, target } = link;
    const resolution = resolveReference(cluster, link);
    if (resolution.status !== "missing" || !resolution.formerTarget || ofPods.has(pair)) continue;
    const { clause, ...absence } = describeAbsence(cluster, target, resolution);
    yield { ...absence, at, message: `${nameOf(from)} names ${target.kind} ${target.name}, ${clause}` };
  }
}
