// When built-in APIs came and went, as minor versions of Kubernetes 1.
import { groupBy } from "../util/collections.ts";
import type { Resource } from "./resource.ts";
import { apiSchema, servedKind } from "./schema.ts";

/** The first version that does not serve them, the apiVersion, and its kinds if it kept others for longer. */
const REMOVED: readonly (readonly [minor: number, apiVersion: string, kinds?: string])[] = [
  [16, "extensions/v1beta1", "DaemonSet Deployment NetworkPolicy PodSecurityPolicy ReplicaSet"],
  [16, "apps/v1beta1"],
  [16, "apps/v1beta2"],
  [21, "batch/v2alpha1"],
  [22, "extensions/v1beta1", "Ingress"],
  [22, "networking.k8s.io/v1beta1", "Ingress IngressClass"],
  [22, "admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration"],
  [22, "apiextensions.k8s.io/v1beta1"],
  [22, "apiregistration.k8s.io/v1beta1"],
  [22, "authentication.k8s.io/v1beta1", "TokenReview"],
  [22, "authorization.k8s.io/v1beta1"],
  [22, "certificates.k8s.io/v1beta1", "CertificateSigningRequest"],
  [22, "coordination.k8s.io/v1beta1", "Lease"],
  [22, "rbac.authorization.k8s.io/v1beta1"],
  [22, "scheduling.k8s.io/v1beta1", "PriorityClass"],
  [22, "storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment"],
  [23, "rbac.authorization.k8s.io/v1alpha1"],
  [23, "scheduling.k8s.io/v1alpha1", "PriorityClass"],
  [25, "autoscaling/v2beta1"],
  [25, "batch/v1beta1"],
  [25, "discovery.k8s.io/v1beta1"],
  [25, "events.k8s.io/v1beta1"],
  [25, "node.k8s.io/v1beta1"],
  [25, "policy/v1beta1"],
  [26, "autoscaling/v2beta2"],
  [26, "flowcontrol.apiserver.k8s.io/v1beta1"],
  [27, "storage.k8s.io/v1beta1", "CSIStorageCapacity"],
  [29, "flowcontrol.apiserver.k8s.io/v1beta2"],
  [32, "flowcontrol.apiserver.k8s.io/v1beta3"],
];

/** The first version that serves them by default. */
const ADDED: typeof REMOVED = [
  [19, "networking.k8s.io/v1", "Ingress IngressClass"],
  [20, "node.k8s.io/v1"],
  [21, "batch/v1", "CronJob"],
  [21, "discovery.k8s.io/v1"],
  [21, "policy/v1"],
  [23, "autoscaling/v2"],
  [24, "storage.k8s.io/v1", "CSIStorageCapacity"],
  [29, "flowcontrol.apiserver.k8s.io/v1"],
  [30, "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"],
  [33, "networking.k8s.io/v1", "IPAddress ServiceCIDR"],
  [34, "resource.k8s.io/v1", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice"],
  [34, "storage.k8s.io/v1", "VolumeAttributesClass"],
  [36, "admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding"],
  [37, "certificates.k8s.io/v1", "ClusterTrustBundle PodCertificateRequest"],
  [37, "resource.k8s.io/v1", "DeviceTaintRule"],
  [37, "storagemigration.k8s.io/v1", "StorageVersionMigration"],
];

type Api = Pick<Resource, "apiVersion" | "kind">;

function minorBy(table: typeof REMOVED): (api: Api) => number | undefined {
  const byVersion = groupBy(table, ([, version]) => version);
  return ({ apiVersion, kind }) =>
    byVersion.get(apiVersion)?.find(([, , kinds]) => kinds?.split(" ").includes(kind) ?? true)?.[0];
}

export const removedIn = minorBy(REMOVED);
export const addedIn = minorBy(ADDED);

/** Every built-in kind that a version serves by default. */
export function apisServedBy(minor: number): Api[] {
  const known = Object.entries(apiSchema.kinds).flatMap(([apiVersion, kinds]) =>
    Object.keys(kinds).map((kind) => ({ apiVersion, kind })),
  );
  const listed = [...ADDED, ...REMOVED].flatMap(
    ([, apiVersion, kinds]) => kinds?.split(" ").map((kind) => ({ apiVersion, kind })) ?? [],
  );
  return [...known, ...listed.filter(({ apiVersion, kind }) => !servedKind(apiVersion, kind))].filter(
    (api) => minor >= (addedIn(api) ?? 0) && minor < (removedIn(api) ?? Infinity),
  );
}
