// The fields that not every supported version has, beside the one schema. They follow the types of k8s.io/api, and
// test/conformance/apiserver/versions.test.ts compares them with each control plane that can be installed.
import type { Resource } from "../../kube/resource.ts";
import { apiSchema, servedKind, type TypeName } from "../../kube/schema.ts";
import { isObject, listAt, own, type Path } from "../../util/json.ts";

/** The first version that has them, and the fields as `Type.field`. Fields of a status are left out. */
const ADDED: readonly (readonly [minor: number, fields: string])[] = [
  [
    31,
    `LeaseSpec.preferredHolder LeaseSpec.strategy PodResourceClaim.resourceClaimName
     PodResourceClaim.resourceClaimTemplateName PodSecurityContext.supplementalGroupsPolicy ResourceClaim.request
     ResourceAttributes.fieldSelector ResourceAttributes.labelSelector Volume.image`,
  ],
  [32, "PodSecurityContext.seLinuxChangePolicy PodSpec.resources"],
  [
    33,
    "CSIDriverSpec.nodeAllocatableUpdatePeriodSeconds EndpointHints.forNodes HPAScalingRules.tolerance Lifecycle.stopSignal",
  ],
  [
    34,
    `Container.restartPolicyRules EphemeralContainer.restartPolicyRules EnvVarSource.fileKeyRef PodSpec.hostnameOverride
     VolumeProjection.podCertificate`,
  ],
  [35, "CSIDriverSpec.serviceAccountTokenInSecrets PodCertificateProjection.userAnnotations PodSpec.workloadRef"],
  [
    36,
    `CSIDriverSpec.preventPodSchedulingIfMissing PodSpec.schedulingGroup Device.nodeAllocatableResourceMappings
     DeviceAttribute.bools DeviceAttribute.ints DeviceAttribute.strings DeviceAttribute.versions`,
  ],
  [
    37,
    `ClusterTrustBundleProjection.user ConfigMapVolumeSource.defaultUser DownwardAPIVolumeFile.user
     DownwardAPIVolumeSource.defaultUser EmptyDirVolumeSource.mode GRPCAction.mode HTTPGetAction.protocol
     JobSpec.scheduling KeyToPath.user NodeSpec.podPreemptionPolicy PodCertificateProjection.user
     PodSpec.evictionResponders ProjectedVolumeSource.defaultUser SecretVolumeSource.defaultUser
     ServiceAccountTokenProjection.user VolumeMount.bindMountOptions Device.nodeAllocatableResources
     ResourceSliceSpec.partitionTypeAttribute ResourceSliceSpec.skipNodeOperations`,
  ],
];

/** The last version that has them. */
const LAST = new Map([
  ["PodResourceClaim.source", 30],
  ["PodSpec.workloadRef", 35],
  ["Device.nodeAllocatableResourceMappings", 36],
]);

const FIRST = new Map(ADDED.flatMap(([minor, fields]) => fields.split(/\s+/).map((field) => [field, minor] as const)));

export interface Lifetime {
  readonly since: number;
  readonly until: number;
}

/** Undefined for a field that all supported versions have, or none. */
export function lifetimeOf(type: TypeName, field: string | number | undefined): Lifetime | undefined {
  const [since, until] = [FIRST, LAST].map((table) => table.get(`${type}.${field ?? ""}`));
  return since === undefined && until === undefined ? undefined : { since: since ?? 0, until: until ?? Infinity };
}

/** The fields of an object that the schema has, and that a server of this version does not have yet. */
export function fieldsNewerThan(
  minor: number,
  { apiVersion, kind, body }: Resource,
): { path: Path; lifetime: Lifetime }[] {
  const found: { path: Path; lifetime: Lifetime }[] = [];
  function visit(value: unknown, type: TypeName, path: Path): void {
    if (type.startsWith("[]")) listAt(value).forEach((item, i) => visit(item, type.slice(2), [...path, i]));
    const fields = own(apiSchema.types, type);
    if (!fields || !isObject(value)) return;
    for (const key in value) {
      const lifetime = lifetimeOf(type, key);
      if (lifetime && lifetime.since > minor) found.push({ path: [...path, key], lifetime });
      else if (typeof value[key] === "object" && key !== "status") visit(value[key], fields[key] ?? "", [...path, key]);
    }
  }
  visit(body, servedKind(apiVersion, kind)?.type ?? "", []);
  return found;
}
