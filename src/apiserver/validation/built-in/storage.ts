import type {
  HostPathVolumeSource,
  NFSVolumeSource,
  PersistentVolume,
  PersistentVolumeClaimSpec,
  PersistentVolumeSpec,
  StorageClass,
} from "../../../kube/api.ts";
import type { Quantity } from "../../../kube/quantity.ts";
import { DNS_SUBDOMAIN, NO_BACKSTEPS, ANNOTATION_KEY } from "../formats.ts";
import { checkSelector } from "./metadata.ts";
import { canonical, milliOf } from "./resources.ts";
import { checkNodeSelector } from "./scheduling.ts";
import type { Site } from "../cursor.ts";

const ACCESS_MODES = ["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"];
const HOST_PATH_TYPES = [
  "",
  "BlockDevice",
  "CharDevice",
  "Directory",
  "DirectoryOrCreate",
  "File",
  "FileOrCreate",
  "Socket",
];
const NOT_SOURCES = new Set(
  "accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy storageClassName volumeAttributesClassName volumeMode".split(
    " ",
  ),
);

function checkShared(spec: Site<PersistentVolumeClaimSpec | PersistentVolumeSpec>, noModes: string): void {
  const modes = spec
    .get("accessModes")
    .require(noModes, { help: "say how it is mounted", paste: "accessModes: [ReadWriteOnce]" });
  for (const mode of modes.items()) mode.oneOf(ACCESS_MODES, { as: modes });
  if (modes.value?.includes("ReadWriteOncePod") && modes.value.some((mode) => mode !== "ReadWriteOncePod")) {
    modes.forbid("may not use ReadWriteOncePod with other access modes", {
      reads: modes.items(),
      help: "keep one mode",
    });
  }
  spec.get("storageClassName").matches(DNS_SUBDOMAIN);
  spec.get("volumeMode").oneOfEvenIfEmpty(["Block", "Filesystem"]);
}

function checkSize(size: Site<Quantity>, as?: Site<unknown>): void {
  if (size.isSet && milliOf(size) <= 0)
    size.invalid("must be greater than zero", {
      as,
      quotes: canonical(size.value ?? 0),
      help: "give a size such as 1Gi",
    });
}

export function checkClaimSpec(spec: Site<PersistentVolumeClaimSpec>): void {
  checkShared(spec, "at least 1 access mode is required");
  checkSelector(spec.get("selector"));
  const size = spec.get("resources").get("requests").entry("storage");
  const as = spec.get("resources").element("storage");
  checkSize(
    size.require("", {
      as,
      says: "claims a volume with no size",
      help: "ask for one",
      paste: "resources:\n  requests:\n    storage: 1Gi",
    }),
    as,
  );
  // The API server drops a dataSource of a kind that it does not know, but not a dataSourceRef.
  const reference = spec.get("dataSourceRef");
  if (reference.isSet) reference.get("kind").require();
  for (const source of [spec.get("dataSource"), reference].filter(({ value }) => value?.kind)) {
    source.get("name").require();
    const kind = source.get("kind");
    if (source.value?.apiGroup || kind.value === "PersistentVolumeClaim" || source.key === "dataSource") continue;
    kind.invalid("must be 'PersistentVolumeClaim' when referencing the default apiGroup", {
      as: source,
      reads: [source.get("apiGroup")],
      help: "add the kind's apiGroup",
    });
  }
}

export function checkHostPath(source: Site<HostPathVolumeSource>): void {
  if (!source.isSet) return;
  source.get("path").require().matches(NO_BACKSTEPS);
  source.get("type").oneOf(HOST_PATH_TYPES);
}

export function checkNfs(source: Site<NFSVolumeSource>): void {
  if (!source.isSet) return;
  source.get("server").require();
  const path = source.get("path").require();
  if (path.value && !path.value.startsWith("/"))
    path.invalid("must be an absolute path", { help: `write /${path.value}` });
}

export function checkPersistentVolume(volume: Site<PersistentVolume>): void {
  const spec = volume.get("spec");
  checkShared(spec, "");
  const capacity = spec.get("capacity");
  checkSize(
    capacity
      .entry("storage")
      .require("", { as: capacity, says: "has no size", help: "give one", paste: "capacity:\n  storage: 1Gi" }),
  );
  spec.get("persistentVolumeReclaimPolicy").oneOf(["Delete", "Recycle", "Retain"]);
  const [first, second] = (Object.keys(spec.value ?? {}) as (keyof PersistentVolumeSpec)[]).filter(
    (key) => !NOT_SOURCES.has(key),
  );
  if (!first)
    spec.report("Required value", "must specify a volume type", {
      says: "has no source",
      help: "add csi, nfs, local or hostPath",
    });
  if (second) {
    spec
      .get(second)
      .forbid("may not specify more than 1 volume type", { as: spec.named("…"), help: "keep one source" });
    return;
  }
  checkHostPath(spec.get("hostPath"));
  checkNfs(spec.get("nfs"));
  if (first === "csi") for (const key of ["driver", "volumeHandle"] as const) spec.get("csi").get(key).require();
  const affinity = spec.get("nodeAffinity");
  if (first === "local") {
    spec.get("local").get("path").require().matches(NO_BACKSTEPS);
    affinity.require("Local volume requires node affinity", {
      help: "add a nodeAffinity that selects the node with the disk, by kubernetes.io/hostname",
    });
  }
  if (affinity.isSet) checkNodeSelector(affinity.get("required").require("must specify required node constraints"));
}

export function checkStorageClass(storageClass: Site<StorageClass>): void {
  storageClass.get("provisioner").require().matches(ANNOTATION_KEY);
  storageClass.get("reclaimPolicy").oneOf(["Delete", "Retain"]);
  storageClass.get("volumeBindingMode").oneOfEvenIfEmpty(["Immediate", "WaitForFirstConsumer"]);
  for (const term of storageClass.get("allowedTopologies").items()) {
    for (const requirement of term.get("matchLabelExpressions").items()) requirement.get("values").require();
  }
}
