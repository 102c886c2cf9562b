import { nameOf } from "../../kube/identity.ts";
import { providerName } from "../../kube/provider-spelling.ts";
import { fieldOf, type Resource } from "../../kube/resource.ts";
import { versionsOf } from "../../kube/schema.ts";
import type { Problem } from "../../model/problem.ts";
import type { Rule } from "../rule.ts";
import { addedIn, removedIn } from "../../apiserver/versions/api-lifetimes.ts";
import { isProviderBlock } from "../../apiserver/appliers.ts";
import { noMatches } from "../../apiserver/validation/kinds.ts";
import { type ServerVersion, serverVersionOf } from "../../apiserver/versions/server-version.ts";

/** What else has to change with the apiVersion. */
const MIGRATIONS = new Map([
  ["Deployment", "which needs spec.selector"],
  ["DaemonSet", "which needs spec.selector"],
  ["ReplicaSet", "which needs spec.selector"],
  ["StatefulSet", "which needs spec.selector"],
  ["Ingress", "where each path needs a pathType, and a backend is service.name and service.port"],
  ["HorizontalPodAutoscaler", "where a metric's value goes under target"],
  ["CustomResourceDefinition", "where each of spec.versions has its own schema"],
  ["PodDisruptionBudget", "where an empty selector matches every pod"],
  ["MutatingWebhookConfiguration", "which needs sideEffects and admissionReviewVersions"],
  ["ValidatingWebhookConfiguration", "which needs sideEffects and admissionReviewVersions"],
]);

function describe({ minor, source }: ServerVersion): string {
  if (source === "assumed")
    return `the cluster's version is not known, so 1.${minor} is assumed; --kubernetes-version sets it`;
  return `${{ setting: "the version to check for is", snapshot: "the cluster runs", nodes: "the nodes run" }[source]} 1.${minor}`;
}

function migration(resource: Resource): string {
  const { kind } = resource;
  const [current] = versionsOf(kind);
  if (kind === "PodSecurityPolicy") return "delete it, and label namespaces with pod-security.kubernetes.io/enforce";
  if (current && isProviderBlock(fieldOf(resource))) {
    return `use the resource type kubernetes_${providerName(kind)}_${current.replace(/.*\//, "")}`;
  }
  const changes = MIGRATIONS.get(kind);
  return current ? `use ${current}${changes ? `, ${changes}` : ""}` : "delete it: nothing replaces it";
}

function problemOf(resource: Resource, version: ServerVersion): Problem | undefined {
  const [removed = Infinity, added = 0] = [removedIn(resource), addedIn(resource)];
  if (version.minor >= added && version.minor < removed) return undefined;
  const subject = `${nameOf(resource)} uses ${resource.apiVersion}`;
  const shared = { at: fieldOf(resource, "apiVersion"), details: [describe(version)], kubernetes: noMatches(resource) };
  if (version.minor >= removed) {
    return {
      ...shared,
      message: `${subject}, which was removed in Kubernetes 1.${removed}`,
      label: "no longer served",
      help: migration(resource),
    };
  }
  return {
    ...shared,
    // The control plane may be newer than its nodes.
    caveats: version.source === "nodes" ? [{ kind: "uncertain" }] : [],
    message: `${subject}, which serves ${resource.kind} only from Kubernetes 1.${added}`,
    label: "not served yet",
    help: `use the apiVersion that "kubectl api-resources" shows for ${resource.kind}, or upgrade the cluster first`,
  };
}

export const removedApi: Rule = {
  id: "removed-api",
  severity: "error",
  admission: "skip",
  isOfOneField: true,
  summary: "An object uses an apiVersion that the cluster no longer serves.",
  description:
    "The version is --kubernetes-version, else the snapshot's, else its nodes', else the newest that the linter " +
    "knows. An apiVersion that the cluster does not serve yet is reported too.",
  check(cluster) {
    const version = serverVersionOf(cluster);
    return cluster.applied.flatMap((resource) => problemOf(resource, version) ?? []);
  },
};
