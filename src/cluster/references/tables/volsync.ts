// VolSync. The fields are those of api/v1alpha1/replicationsource_types.go and replicationdestination_types.go.
import type { ResourceType } from "../../../kube/identity.ts";
import type { Edge, EdgeTable } from "../edge.ts";

const needs = (field: string, to: ResourceType): Edge => ({
  field: `spec.${field}`,
  to,
  blocks: "access",
  verb: "needs",
  effect: "nothing is copied",
  isOftenExternal: true,
});

const movers = [
  ...["restic.repository", "rclone.rcloneConfig", "rsync.sshKeys", "rsyncTLS.keySecret"].map((it) =>
    needs(it, "Secret"),
  ),
  ...["storageClassName", "cacheStorageClassName"].map((field) => needs(`**.${field}`, "StorageClass")),
  needs("**.volumeSnapshotClassName", "VolumeSnapshotClass.snapshot.storage.k8s.io"),
];

export const volSync: EdgeTable = {
  "ReplicationSource.volsync.backube": [needs("sourcePVC", "PersistentVolumeClaim"), ...movers],
  "ReplicationDestination.volsync.backube": [needs("**.destinationPVC", "PersistentVolumeClaim"), ...movers],
};
