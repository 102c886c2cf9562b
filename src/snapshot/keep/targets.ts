// The custom kinds that other objects name, or that decide what a pod may do.
import { textsAt } from "../../util/json.ts";
import { object } from "./built-in.ts";
import { type CustomKind, fields } from "./shape.ts";

const nameOnly = object();
const flux = (kind: string, plural: string): CustomKind => [`${kind}.source.toolkit.fluxcd.io`, plural, nameOnly];

export const TARGET_KINDS: readonly CustomKind[] = [
  ["SecretStore.external-secrets.io", "secretstores", nameOnly],
  ["ClusterSecretStore.external-secrets.io", "clustersecretstores", nameOnly],
  [
    "VolumeSnapshot.snapshot.storage.k8s.io",
    "volumesnapshots",
    object("", { status: fields("readyToUse restoreSize") }),
  ],
  [
    "Gateway.gateway.networking.k8s.io",
    "gateways",
    object("", { spec: fields("", { listeners: fields("name allowedRoutes") }) }),
  ],
  ["ReferenceGrant.gateway.networking.k8s.io", "referencegrants", object("spec")],
  flux("GitRepository", "gitrepositories"),
  flux("HelmRepository", "helmrepositories"),
  flux("OCIRepository", "ocirepositories"),
  [
    "SecurityContextConstraints.security.openshift.io",
    "securitycontextconstraints",
    // The names of people are left out.
    object("", { users: serviceAccountNames, groups: serviceAccountNames }),
  ],
];

function serviceAccountNames(names: unknown): string[] {
  return textsAt(names).filter((name) => name.startsWith("system:"));
}
