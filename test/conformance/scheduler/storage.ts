// Random volumes and claims.
import { object } from "../../support/objects.ts";
import { DRIVER, HOST, NAMESPACES, ZONE, ZONES } from "./platform.ts";

const pinnedTo = (key, values) => ({
  required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: "In", values }] }] },
});

export function diskVolume(name, spec, labels) {
  const disk = { capacity: { storage: "10Gi" }, csi: { driver: DRIVER, volumeHandle: name } };
  return object("v1", "PersistentVolume", name, {
    metadata: { labels },
    spec: { ...disk, ...spec },
    status: { phase: "Bound" },
  });
}

export function provisionedVolume(claim, zone) {
  const { name, namespace, uid } = claim.metadata;
  const { accessModes, storageClassName } = claim.spec;
  const nodeAffinity = zone && pinnedTo(ZONE, [zone]);
  return diskVolume(`for-${name}`, { accessModes, storageClassName, nodeAffinity, claimRef: { name, namespace, uid } });
}

export const BOUND = { "pv.kubernetes.io/bind-completed": "yes" };

function boundPair(random, name, nodeNames) {
  const namespace = random.pick(NAMESPACES);
  const accessModes = [random.pick(["ReadWriteOnce", "ReadWriteMany", "ReadWriteMany", "ReadWriteOncePod"])];
  const nodeAffinity = random.pick([
    undefined,
    undefined,
    pinnedTo(ZONE, random.some(ZONES, 2)),
    pinnedTo(HOST, [random.pick(nodeNames)]),
  ]);
  const labels = random.maybe(0.3, () => ({
    [random.pick([ZONE, "failure-domain.beta.kubernetes.io/zone"])]: random.some(ZONES, 2).join("__"),
  }));
  const shared = { accessModes, storageClassName: "anywhere" };
  return [
    diskVolume(`pv-${name}`, { ...shared, nodeAffinity, claimRef: { name, namespace } }, labels),
    object("v1", "PersistentVolumeClaim", name, {
      metadata: { namespace, annotations: BOUND },
      spec: { ...shared, volumeName: `pv-${name}`, resources: { requests: { storage: "10Gi" } } },
      status: { phase: "Bound", accessModes, capacity: { storage: "10Gi" } },
    }),
  ];
}

function localVolume(random, name, nodeNames) {
  const volume = object("v1", "PersistentVolume", name, {
    metadata: { labels: { speed: random.pick(["fast", "slow"]) } },
    spec: {
      storageClassName: "local",
      capacity: { storage: random.pick(["5Gi", "20Gi", "20Gi"]) },
      accessModes: random.pick([["ReadWriteOnce"], ["ReadWriteOnce", "ReadWriteMany"]]),
      volumeMode: random.maybe(0.1, () => "Block"),
      local: { path: `/mnt/${name}` },
      nodeAffinity: pinnedTo(HOST, [random.pick(nodeNames)]),
    },
    status: { phase: random.chance(0.9) ? "Available" : "Released" },
  });
  if (volume.status.phase === "Released") volume.spec.claimRef = { namespace: "shop", name: "deleted", uid: "0" };
  return volume;
}

/** Of a claim that waits for its first consumer. */
export function delayedClaimSpec(random) {
  const storageClassName = random.pick(["anywhere", "zone-a", "two-terms", "local", "local"]);
  return {
    storageClassName,
    accessModes: [random.pick(["ReadWriteOnce", "ReadWriteOnce", "ReadWriteMany"])],
    resources: { requests: { storage: random.pick(["1Gi", "10Gi"]) } },
    selector: storageClassName === "local" ? random.maybe(0.25, () => ({ matchLabels: { speed: "fast" } })) : undefined,
  };
}

export function randomStorage(random, nodeNames) {
  const delayed = (name) =>
    object("v1", "PersistentVolumeClaim", name, {
      metadata: { namespace: random.pick(NAMESPACES) },
      spec: delayedClaimSpec(random),
    });
  return [
    ...random.list(4, 8, (i) => boundPair(random, `bound-${i}`, nodeNames)).flat(),
    ...random.list(0, 5, (i) => localVolume(random, `local-${i}`, nodeNames)),
    ...random.list(3, 6, (i) => delayed(`delayed-${i}`)),
  ];
}

export function volumeLimit(random, name) {
  const allocatable = random.maybe(0.8, () => ({ count: random.int(1, 3) }));
  return object("storage.k8s.io/v1", "CSINode", name, {
    spec: { drivers: [{ name: DRIVER, nodeID: name, allocatable }] },
  });
}
