// What a pod needs from other objects, each with the field that names it and how it is used.
import type { KeyToPath, Volume } from "../../kube/api.ts";
import { getOrCreate } from "../../util/collections.ts";
import { type Identity, identityOf } from "../../kube/identity.ts";
import { type Path, textAt } from "../../util/json.ts";
import { memoize } from "../../util/memoize.ts";
import { type Field, isUnknownAt } from "../../kube/resource.ts";
import { containersOf, type Workload } from "../../kube/workload.ts";
import type { Edge, Link } from "./edge.ts";

export type Use =
  | "env"
  | "envFrom"
  /** A ConfigMap or Secret volume, or a source of a projected one. */
  | "volume"
  /** The credentials of a CSI or other volume driver. */
  | "driver"
  | "claim"
  | "resourceClaim"
  | "serviceAccount"
  | "pullSecret"
  | "priorityClass"
  | "runtimeClass";

export interface Mount {
  /** The entry of `volumeMounts` or `volumeDevices`. */
  readonly at: Field;
  /** Its `subPath` or `subPathExpr`. Such a mount never sees an update. */
  readonly subPath?: string;
}

export interface Reference {
  readonly target: Identity;
  /** The field that holds the target's name. */
  readonly at: Field;
  readonly use: Use;
  /** The keys that it asks for by name: one for `env`, the `items` of a volume. Empty if it takes them all. */
  readonly keys: readonly { readonly key: string; readonly at: Field }[];
  readonly optional: boolean;
  /** For `env` and `envFrom`: the container's name. */
  readonly container?: string;
  /** For `volume`, `driver` and `claim`. The kubelet ignores a volume with no mounts, unless it is a claim. */
  readonly volume?: { readonly name: string; readonly mounts: readonly Mount[] };
}

type Detail = Pick<Reference, "use" | "container" | "volume"> & Partial<Pick<Reference, "keys" | "optional">>;
type Add = (type: string, name: string | undefined, path: Path, detail: Detail) => void;

const DRIVER_SECRETS: readonly Path[] = [
  ["csi", "nodePublishSecretRef", "name"],
  ["azureFile", "secretName"],
  ...["cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos"].map((driver) => [
    driver,
    "secretRef",
    "name",
  ]),
];

/** In the order in which the cluster needs them: to create the pod, to schedule it, to mount, to start. */
export const referencesOf = memoize((workload: Workload): readonly Reference[] => {
  const { spec } = workload;
  const references: Reference[] = [];
  const add: Add = (type, name, path, { keys = [], optional = false, use, container, volume }) => {
    if (!name) return;
    const namespace = type.endsWith("Class") ? undefined : workload.namespace;
    const target = { type, kind: type, namespace, name };
    const mayBeOptional =
      workload.resource.unknown.length > 0 && isUnknownAt(workload.at(...path.slice(0, -1), "optional"));
    references.push({
      target,
      at: workload.at(...path),
      keys,
      optional: optional || mayBeOptional,
      use,
      container,
      volume,
    });
  };
  const account = spec.serviceAccountName ? "serviceAccountName" : "serviceAccount";
  add("ServiceAccount", spec[account], [account], { use: "serviceAccount" });
  add("PriorityClass", spec.priorityClassName, ["priorityClassName"], { use: "priorityClass" });
  add("RuntimeClass", spec.runtimeClassName, ["runtimeClassName"], { use: "runtimeClass" });
  spec.resourceClaims?.forEach(({ resourceClaimName: claim, resourceClaimTemplateName: template }, i) => {
    add("ResourceClaim", claim, ["resourceClaims", i, "resourceClaimName"], { use: "resourceClaim" });
    add("ResourceClaimTemplate", template, ["resourceClaims", i, "resourceClaimTemplateName"], {
      use: "resourceClaim",
    });
  });
  if (spec.volumes) addVolumes(workload, add);
  spec.imagePullSecrets?.forEach(({ name }, i) =>
    add("Secret", name, ["imagePullSecrets", i, "name"], { use: "pullSecret" }),
  );
  addEnvironment(workload, add);
  return references;
});

function addEnvironment(workload: Workload, add: Add): void {
  for (const {
    container: { name: container, env, envFrom },
    path,
  } of containersOf(workload.spec)) {
    envFrom?.forEach((source, i) => {
      for (const [type, field] of [
        ["ConfigMap", "configMapRef"],
        ["Secret", "secretRef"],
      ] as const) {
        const { name, optional } = source[field] ?? {};
        add(type, name, [...path, "envFrom", i, field, "name"], { use: "envFrom", container, optional });
      }
    });
    env?.forEach(({ valueFrom }, i) => {
      if (!valueFrom) return;
      for (const [type, field] of [
        ["ConfigMap", "configMapKeyRef"],
        ["Secret", "secretKeyRef"],
      ] as const) {
        const { name, key, optional } = valueFrom[field] ?? {};
        if (!name) continue;
        const selector = [...path, "env", i, "valueFrom", field];
        const keys = key ? [{ key, at: workload.at(...selector, "key") }] : [];
        add(type, name, [...selector, "name"], { use: "env", container, keys, optional });
      }
    });
  }
}

function addVolumes(workload: Workload, add: Add): void {
  const mounts = mountsByVolume(workload);
  // A StatefulSet's claim template replaces the pod's volume of the same name.
  const replaced = new Set(workload.claimTemplates.map(({ claim }) => claim.metadata?.name));
  workload.spec.volumes?.forEach((source: Volume, i) => {
    if (replaced.has(source.name ?? "")) return;
    const volume = { name: source.name ?? "", mounts: mounts.get(source.name ?? "") ?? [] };
    const addFiles = (
      type: string,
      files: Files | undefined,
      nameField: "name" | "secretName",
      ...path: Path
    ): void => {
      if (!files) return;
      const keys = (files.items ?? []).flatMap(({ key }, k) =>
        key ? { key, at: workload.at("volumes", i, ...path, "items", k, "key") } : [],
      );
      add(type, files[nameField], ["volumes", i, ...path, nameField], {
        use: "volume",
        volume,
        keys,
        optional: files.optional,
      });
    };
    const claim = ["volumes", i, "persistentVolumeClaim", "claimName"];
    add("PersistentVolumeClaim", source.persistentVolumeClaim?.claimName, claim, { use: "claim", volume });
    addFiles("ConfigMap", source.configMap, "name", "configMap");
    addFiles("Secret", source.secret, "secretName", "secret");
    source.projected?.sources?.forEach(({ configMap, secret }, j) => {
      addFiles("ConfigMap", configMap, "name", "projected", "sources", j, "configMap");
      addFiles("Secret", secret, "name", "projected", "sources", j, "secret");
    });
    for (const path of source.configMap || source.secret ? [] : DRIVER_SECRETS) {
      const name = textAt(source, ...path);
      if (name) add("Secret", name, ["volumes", i, ...path], { use: "driver", volume });
    }
  });
}

interface Files {
  readonly name?: string;
  readonly secretName?: string;
  readonly optional?: boolean;
  readonly items?: readonly KeyToPath[];
}

function mountsByVolume(workload: Workload): Map<string, Mount[]> {
  const mounts = new Map<string, Mount[]>();
  for (const { container, path } of containersOf(workload.spec)) {
    container.volumeMounts?.forEach(({ name = "", subPath, subPathExpr }, i) => {
      const mount = { at: workload.at(...path, "volumeMounts", i), subPath: [subPath, subPathExpr].find(Boolean) };
      getOrCreate(mounts, name, () => []).push(mount);
    });
    container.volumeDevices?.forEach(({ name = "" }, i) => {
      getOrCreate(mounts, name, () => []).push({ at: workload.at(...path, "volumeDevices", i) });
    });
  }
  return mounts;
}

const SECRET_PROVIDER = {
  field: "volumes.*.csi.volumeAttributes.secretProviderClass",
  to: "SecretProviderClass.secrets-store.csi.x-k8s.io",
  blocks: "readiness",
  verb: "mounts",
  effect: "without it the pod stays in ContainerCreating",
} as const satisfies Edge;

/** The SecretProviderClasses that the pod's containers mount. */
export function secretProviderLinks(workload: Workload): Link[] {
  return (workload.spec.volumes ?? []).flatMap(({ name = "", csi }, i) => {
    const className = csi?.volumeAttributes?.secretProviderClass;
    if (!className || !mountsByVolume(workload).has(name)) return [];
    return {
      from: workload.resource,
      edge: SECRET_PROVIDER,
      target: identityOf(SECRET_PROVIDER.to, workload.namespace, className),
      at: workload.at("volumes", i, "csi", "volumeAttributes", "secretProviderClass"),
    };
  });
}
