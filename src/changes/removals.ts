// What a change deletes, and whether the applier then deletes it from the cluster.
import type { Cluster } from "../cluster/cluster.ts";
import { groupBy, memoize } from "../kube/collections.ts";
import { keyOf, typeOf } from "../kube/identity.ts";
import { own, textsAt, valueAt } from "../kube/json.ts";
import { annotationOf, labelsOf, type Resource } from "../kube/resource.ts";
import type { Root } from "../model/root.ts";

export interface Removal {
  readonly resource: Resource;
  /** The snapshot has it and the applier leaves it there, so nothing breaks until the cluster is rebuilt. */
  readonly lingers: boolean;
}

const OWNED_TYPES = ["Secret", "ConfigMap", "ServiceAccount", "PersistentVolumeClaim"];

export function removalsOf(before: Cluster, after: Cluster): Removal[] {
  const deleted = before.roots.flatMap((root) => {
    const successor = after.roots.find(({ name }) => name === root.name);
    return root.resources
      .filter((resource) => !after.manifests.find(resource) && !isUnread(resource, before, after))
      .map((resource) => ({ resource, isPruned: prunes(successor ?? root) && !isKept(resource, root) }));
  });
  if (deleted.length === 0) return [];
  const live = after.snapshot?.objects;
  const owned = groupBy(
    OWNED_TYPES.flatMap((type) => live?.all(type) ?? []),
    ownerKeyOf,
  );
  return deleted.flatMap(({ resource, isPruned }) =>
    [resource, ...(owned.get(keyOf(resource)) ?? []).filter((made) => !after.manifests.find(made))].map((gone) => ({
      resource: gone,
      lingers: !isPruned && live?.find(gone) !== undefined,
    })),
  );
}

function ownerKeyOf({ body, namespace }: Resource): string | undefined {
  const [owner, another] = body.metadata?.ownerReferences ?? [];
  if (!owner || another) return undefined;
  const { apiVersion = "", kind = "", name = "" } = owner;
  return keyOf({ type: typeOf(apiVersion, kind), kind, namespace, name });
}

/** Whether an object of the base is absent now only because its file or root can no longer be read. */
export function isUnread(resource: Resource, before: Cluster, after: Cluster): boolean {
  const unread = unreadIn(after);
  return unread.has(resource.origin.file) || unread.has(`root ${before.rootOf(resource)?.name ?? ""}`);
}

const unreadIn = memoize(({ roots }: Cluster): Set<string> => {
  const places = roots.flatMap(({ name, problems, resources, declarations }) => {
    const broken = problems.filter(({ rule, at }) => rule !== "duplicate-key" && !at.resource);
    const hasFailed = broken.length > 0 && resources.length + declarations.length === 0;
    return [...broken.map(({ at }) => at.origin.file), ...(hasFailed ? [`root ${name}`] : [])];
  });
  return new Set(places);
});

function prunes({ applier, declaredBy }: Root): boolean {
  const spec = valueAt(declaredBy?.body, "spec");
  switch (applier) {
    case "helm":
    case "terraform":
      return true;
    case "flux":
      // With no Kustomization in sight it is the one that `flux bootstrap` writes, which prunes.
      return declaredBy?.kind !== "Kustomization" || valueAt(spec, "prune") === true;
    case "argocd": {
      const policy = valueAt(spec, "syncPolicy") ?? valueAt(spec, "template", "spec", "syncPolicy");
      const isOff =
        valueAt(policy, "automated", "enabled") === false || textsAt(policy, "syncOptions").some(stopsPruning);
      return valueAt(policy, "automated", "prune") === true && !isOff;
    }
    default:
      return false;
  }
}

const stopsPruning = (option: string): boolean => /Prune=(false|confirm)/.test(option);

function isKept(resource: Resource, { applier, chart }: Root): boolean {
  const marked = (key: string): string | undefined => annotationOf(resource, key) ?? own(labelsOf(resource), key);
  if (applier === "argocd") return stopsPruning(marked("argocd.argoproj.io/sync-options") ?? "");
  if (applier === "flux" && marked("kustomize.toolkit.fluxcd.io/prune") === "disabled") return true;
  const isOutsideRelease = marked("helm.sh/hook") !== undefined || !!chart?.crds.has(resource);
  return (applier === "helm" || !!chart) && (marked("helm.sh/resource-policy") === "keep" || isOutsideRelease);
}
