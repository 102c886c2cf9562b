// What depends on the tool that sends an object.
import type { Cluster } from "../cluster/cluster.ts";
import { nameOf } from "../kube/identity.ts";
import { type JsonObject, textsAt, valueAt } from "../util/json.ts";
import { annotationOf, type Field, fieldOf, keyAt, labelsOf, type Resource } from "../kube/resource.ts";
import { spelling } from "../kube/snippet.ts";
import { ARGO_HOOK, HELM_HOOK } from "../model/applications.ts";
import type { Problem } from "../model/problem.ts";
import { MAX_ANNOTATION_BYTES } from "./validation/built-in/metadata.ts";

/** Whether it is written in the Terraform provider's own blocks, and not as a manifest. */
export function isProviderBlock(field: Field): boolean {
  return spelling(field, "nodeSelector") !== "nodeSelector";
}

export function isHook(resource: Resource): boolean {
  return (annotationOf(resource, HELM_HOOK) ?? annotationOf(resource, ARGO_HOOK)) !== undefined;
}

/** Whether the live object is never patched: the applier deletes and creates it, or leaves it alone. */
export function isReplaced(cluster: Cluster, resource: Resource): boolean {
  const { applier, declaredBy } = cluster.rootOf(resource) ?? {};
  const flux = (option: string): string => {
    const key = `kustomize.toolkit.fluxcd.io/${option}`;
    return (annotationOf(resource, key) ?? labelsOf(resource)[key] ?? "").toLowerCase();
  };
  const argoOptions = [
    annotationOf(resource, "argocd.argoproj.io/sync-options"),
    ...textsAt(declaredBy?.body, "spec", "syncPolicy", "syncOptions"),
  ];
  return (
    applier === "terraform" ||
    isHook(resource) ||
    flux("force") === "enabled" ||
    /^(ifnotpresent|ignore)$/.test(flux("ssa")) ||
    /(Replace|Force|RespectIgnoreDifferences)=true/.test(argoOptions.join()) ||
    valueAt(declaredBy?.body, "spec", "force") === true
  );
}

/** The characters in a value's keys and texts, and a few for each piece. */
function lengthOf(value: unknown): number {
  if (typeof value !== "object" || value === null) return String(value).length + 1;
  let length = 1;
  for (const key in value) length += key.length + 1 + lengthOf((value as JsonObject)[key]);
  return length;
}

/** What `kubectl apply` refuses and a create does not. */
export function applyProblem(cluster: Cluster, resource: Resource): Problem | undefined {
  const { name, generateName } = resource.body.metadata ?? {};
  const applier = cluster.rootOf(resource)?.applier;
  if (
    !name &&
    generateName &&
    !isHook(resource) &&
    (applier === "kubectl" || applier === "kustomize" || applier === "flux")
  ) {
    return {
      at: keyAt(fieldOf(resource, "metadata", "generateName")),
      message: `${nameOf(resource)} has generateName and no name, and an apply needs a name`,
      help: 'give it a name; if it is sent with "kubectl create", list the file under ignore in the config file',
      kubernetes: `from ${generateName}: cannot use generate name with apply`,
      key: "generateName",
    };
  }
  if (applier !== "kubectl" || (resource.type !== "ConfigMap" && resource.type !== "Secret")) return undefined;
  // Serializing every one is slow, and no character grows beyond six bytes.
  if (lengthOf(resource.body) * 6 <= MAX_ANNOTATION_BYTES) return undefined;
  const bytes = Buffer.byteLength(JSON.stringify(resource.body));
  if (bytes <= MAX_ANNOTATION_BYTES || bytes > 4 * MAX_ANNOTATION_BYTES) return undefined;
  return {
    at: fieldOf(resource, "metadata", "name"),
    // It may be applied with --server-side.
    caveats: [{ kind: "uncertain" }],
    message: `${nameOf(resource)} is too large for a client-side kubectl apply, which copies it into an annotation`,
    help: "apply it with --server-side",
    kubernetes: `metadata.annotations: Too long: may not be more than ${MAX_ANNOTATION_BYTES} bytes`,
    key: "size",
  };
}
