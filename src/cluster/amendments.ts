// What Terraform does to objects that it does not send: it labels, annotates, taints and destroys them.
import { is, type Resource } from "../kube/resource.ts";
import type { InputProblem } from "../model/problem.ts";
import type { Amendment } from "../model/root.ts";
import { ObjectStore } from "../model/store.ts";
import type { ClusterInput } from "./cluster.ts";

export function withAmendments(input: ClusterInput): ClusterInput {
  const { roots, snapshot, removed = [] } = input;
  if (!snapshot || roots.every(({ amendments, destroyed }) => !amendments?.length && !destroyed?.length)) return input;
  const objects = new ObjectStore(snapshot.objects.types().flatMap((type) => snapshot.objects.all(type)));
  const made = new Set<InputProblem>();
  for (const amendment of roots.flatMap(({ amendments = [] }) => amendments)) {
    const target = amendment.isComplete ? objects.find(amendment.identity) : undefined;
    if (!target) continue;
    objects.set(amended(target, amendment));
    made.add(amendment.unchecked);
  }
  const sent = new ObjectStore(roots.flatMap(({ resources }) => resources));
  const gone = roots.flatMap(({ destroyed = [] }) => destroyed).filter((identity) => !sent.find(identity));
  return {
    ...input,
    roots: roots.map((root) =>
      root.amendments?.length ? { ...root, problems: root.problems.filter((problem) => !made.has(problem)) } : root,
    ),
    snapshot: { ...snapshot, objects },
    removed: [...removed, ...gone.flatMap((identity) => objects.find(identity) ?? [])],
  };
}

function amended(target: Resource, { labels, annotations, taints }: Amendment): Resource {
  const { metadata } = target.body;
  const body = {
    ...target.body,
    metadata: {
      ...metadata,
      labels: { ...metadata?.labels, ...labels },
      annotations: { ...metadata?.annotations, ...annotations },
    },
  };
  const live = target.live ?? target;
  if (!is(target, "Node")) return { ...target, body, live };
  const { spec } = target.body;
  const kept = (spec?.taints ?? []).filter(
    (old) => !taints.some(({ key, effect }) => key === old.key && effect === old.effect),
  );
  const node = { ...body, spec: { ...spec, taints: [...kept, ...taints] } };
  return { ...target, body: node, live };
}
