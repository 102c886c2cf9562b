// The objects of a namespace, with those that a policy is certain to generate in it.
import { originWithin } from "../kube/origin.ts";
import { createResource, type Resource, type ResourceOf } from "../kube/resource.ts";
import { isUnknown } from "../kube/unknown.ts";
import { getOrCreate } from "../util/collections.ts";
import { valueAt } from "../util/json.ts";
import { memoize } from "../util/memoize.ts";
import { Cluster } from "./cluster.ts";
import { productsMadeBy } from "./producers/index.ts";
import type { Product } from "./producers/product.ts";

const templatesOf = memoize((cluster: Cluster): Product[] =>
  [...cluster.all("ClusterPolicy.kyverno.io"), ...cluster.all("Policy.kyverno.io")]
    .flatMap((policy) => productsMadeBy(cluster, policy))
    .filter(({ template, name }) => template && !isUnknown(name)),
);

const cache = memoize<Cluster, Map<string, Resource[]>>(() => new Map());

export function inNamespaceWithGenerated<Type extends "ResourceQuota" | "LimitRange">(
  cluster: Cluster,
  type: Type,
  namespace: string | undefined,
): readonly ResourceOf<Type>[] {
  const written = cluster.inNamespace(type, namespace);
  if (namespace === undefined || templatesOf(cluster).length === 0) return written;
  const generated = getOrCreate(cache(cluster), `${type}/${namespace}`, () =>
    templatesOf(cluster)
      .filter((product) => product.type === type && !written.some(({ name }) => name === product.name))
      .flatMap((product) => generate(cluster, product, namespace) ?? []),
  );
  return [...written, ...(generated as ResourceOf<Type>[])];
}

function generate(cluster: Cluster, product: Product, namespace: string): Resource | undefined {
  const { by, type, name, template, obstacle } = product;
  const isHere = typeof product.namespace === "function" && product.namespace(namespace, cluster) === "yes";
  const spec = valueAt(template?.object, "spec");
  // A variable in the policy may stand for any amount.
  if (!isHere || obstacle?.(cluster, namespace) || !spec || isUnknown(JSON.stringify(spec))) return undefined;
  return createResource(
    { apiVersion: "v1", kind: type, metadata: { name }, spec: structuredClone(spec) },
    { origin: originWithin(by.origin, ...(template?.path ?? [])), source: by.source, namespace },
  );
}
