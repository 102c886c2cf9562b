// Objects that point at another by name: an Ingress, an autoscaler, a role binding, a CSI volume.
import type { Cluster } from "../../../cluster/cluster.ts";
import { secretProviderMounts } from "../../../cluster/references/index.ts";
import { appliedWorkloads } from "../../../cluster/workloads.ts";
import type { IngressBackend } from "../../../kube/api.ts";
import { type Identity, identityOf, isNamespaced, typeOf } from "../../../kube/identity.ts";
import { type Path, valueAt } from "../../../util/json.ts";
import { memoize } from "../../../util/memoize.ts";
import { type Field, fieldOf, is, type Resource, type ResourceOf } from "../../../kube/resource.ts";
import { FLUX_KUSTOMIZATION } from "../../../model/applications.ts";
import { pointersIn } from "../../../order/flux.ts";

export interface Pointer {
  readonly from: Resource;
  readonly at: Field;
  readonly target: Identity;
  /** Joins the two in a message: "routes to". */
  readonly verb: string;
  /** What follows from it. */
  readonly effect: string;
  /** The Service port that an Ingress asks for. */
  readonly port?: { readonly value: string | number; readonly at: Field };
}

export function* pointersOf(cluster: Cluster): Iterable<Pointer> {
  for (const resource of cluster.applied) {
    if (is(resource, "Ingress")) yield* ofIngress(cluster, resource);
    else if (is(resource, "HorizontalPodAutoscaler")) yield* scaleTargetOf(resource);
    else if (is(resource, "RoleBinding") || is(resource, "ClusterRoleBinding")) yield* ofBinding(cluster, resource);
    else if (resource.type === FLUX_KUSTOMIZATION) yield* healthChecksOf(resource);
  }
  for (const workload of appliedWorkloads(cluster)) {
    for (const mount of secretProviderMounts(workload)) {
      yield {
        ...mount,
        from: workload.resource,
        verb: "mounts",
        effect: "without it the pod stays in ContainerCreating",
      };
    }
  }
}

function* ofIngress(cluster: Cluster, from: ResourceOf<"Ingress">): Iterable<Pointer> {
  const { defaultBackend, rules = [], tls = [], ingressClassName } = from.body.spec ?? {};
  const backends: [IngressBackend | undefined, Path][] = [
    [defaultBackend, ["spec", "defaultBackend"]],
    ...rules.flatMap(({ http }, i) =>
      (http?.paths ?? []).map(({ backend }, j): [IngressBackend | undefined, Path] => [
        backend,
        ["spec", "rules", i, "http", "paths", j, "backend"],
      ]),
    ),
  ];
  for (const [backend, path] of backends) {
    const { name, port } = backend?.service ?? {};
    // The AWS Load Balancer Controller reads this backend from an annotation.
    if (!name || port?.name === "use-annotation") continue;
    const value = port?.name ?? port?.number;
    yield {
      from,
      at: fieldOf(from, ...path, "service", "name"),
      target: identityOf("Service", from.namespace, name),
      verb: "routes to",
      effect: "requests on this route fail",
      port:
        value === undefined
          ? undefined
          : { value, at: fieldOf(from, ...path, "service", "port", port?.name ? "name" : "number") },
    };
  }
  for (const [i, { secretName }] of tls.entries()) {
    if (!secretName) continue;
    const [at, target] = [
      fieldOf(from, "spec", "tls", i, "secretName"),
      identityOf("Secret", from.namespace, secretName),
    ];
    yield {
      from,
      at,
      target,
      verb: "takes its certificate from",
      effect: "the controller serves its default certificate, or none",
    };
  }
  if (ingressClassName && cluster.covers("IngressClass")) {
    const [at, target] = [
      fieldOf(from, "spec", "ingressClassName"),
      identityOf("IngressClass", undefined, ingressClassName),
    ];
    yield { from, at, target, verb: "asks for", effect: "no controller may serve it" };
  }
}

function healthChecksOf(from: Resource): Pointer[] {
  const checks = valueAt(from.body, "spec", "wait") === true ? [] : pointersIn(from, "healthChecks");
  const effect = "the Kustomization never becomes Ready, and whatever depends on it is never applied";
  return checks.map((check) => ({ ...check, from, verb: "waits for", effect }));
}

function* scaleTargetOf(from: ResourceOf<"HorizontalPodAutoscaler">): Iterable<Pointer> {
  const { apiVersion = "apps/v1", kind, name } = from.body.spec?.scaleTargetRef ?? {};
  if (!kind || !name) return;
  const target = identityOf(typeOf(apiVersion, kind), from.namespace, name);
  yield {
    from,
    at: fieldOf(from, "spec", "scaleTargetRef", "name"),
    target,
    verb: "scales",
    effect: "nothing is scaled",
  };
}

function* ofBinding(cluster: Cluster, from: ResourceOf<"RoleBinding" | "ClusterRoleBinding">): Iterable<Pointer> {
  const { roleRef: { kind, name } = {}, subjects = [] } = from.body;
  if (name && (kind === "Role" || kind === "ClusterRole")) {
    const target = identityOf(kind, isNamespaced(kind) ? from.namespace : undefined, name);
    yield {
      from,
      at: fieldOf(from, "roleRef", "name"),
      target,
      verb: "grants",
      effect: "its subjects get no rights from it",
    };
  }
  for (const [i, subject] of subjects.entries()) {
    const namespace = subject.namespace ?? from.namespace;
    if (subject.kind !== "ServiceAccount" || !subject.name || namespace === undefined) continue;
    const target = identityOf("ServiceAccount", namespace, subject.name);
    if (!isJudgedAccount(cluster, target, from)) continue;
    yield { from, at: fieldOf(from, "subjects", i, "name"), target, verb: "binds", effect: "no pod gets these rights" };
  }
}

const writtenAccounts = memoize(({ manifests }: Cluster) => {
  const accounts = manifests.all("ServiceAccount");
  return {
    names: new Set(accounts.map(({ name }) => name)),
    namespaces: new Set(accounts.map(({ namespace }) => namespace)),
  };
});

/** Accounts of the platform and of other teams are bound all the time, and only a snapshot can speak for them. */
function isJudgedAccount(cluster: Cluster, { namespace, name }: Identity, binding: Resource): boolean {
  const { names, namespaces } = writtenAccounts(cluster);
  if (cluster.covers("ServiceAccount") || names.has(name)) return true;
  return namespace !== "kube-system" && (namespace === binding.namespace || namespaces.has(namespace));
}
