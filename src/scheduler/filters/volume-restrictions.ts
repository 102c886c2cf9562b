// Mirrors pkg/scheduler/framework/plugins/volumerestrictions/volume_restrictions.go.
import type { Volume } from "../../kube/api.ts";
import { BY_CLAIM } from "../state/assigned-pods.ts";
import type { Filter } from "./filter.ts";

const DISK_IN_USE = ["node(s) had no available disk"];
const CLAIM_IN_USE = [
  "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod",
];

export const volumeRestrictions: Filter = ({ spec, claims }, state) => {
  if (claims.length === 0 && !spec.volumes?.some((volume) => conflicts(volume, volume, true))) return undefined;
  const disks = (spec.volumes ?? []).flatMap((volume, i) => (conflicts(volume, volume, true) ? [{ volume, i }] : []));
  const [taken] = claims
    .filter(({ modes }) => modes.includes("ReadWriteOncePod"))
    .flatMap((claim) => state.find(BY_CLAIM, claim.key).map((holder) => ({ claim, holder })))
    .filter(({ holder }) => state.nodeOf(holder));
  if (disks.length === 0 && !taken) return undefined;
  return (nodeInfo) => {
    for (const { volume, i } of disks) {
      const holder = state
        .on(nodeInfo)
        .find((other) => other.spec.volumes?.some((theirs) => conflicts(volume, theirs)));
      if (holder) return { kind: "disk", reasons: DISK_IN_USE, path: ["volumes", i], holder };
    }
    return taken && { kind: "claimInUse", reasons: CLAIM_IN_USE, ...taken };
  };
};

/** Whether two inline volumes are one disk that a node cannot give to both. */
function conflicts(a: Volume, b: Volume, evenReadOnly = false): boolean {
  const writes = (...sources: { readOnly?: boolean }[]): boolean => evenReadOnly || sources.some((s) => !s.readOnly);
  if (a.awsElasticBlockStore && b.awsElasticBlockStore) {
    return a.awsElasticBlockStore.volumeID === b.awsElasticBlockStore.volumeID;
  }
  if (a.gcePersistentDisk && b.gcePersistentDisk) {
    return (
      a.gcePersistentDisk.pdName === b.gcePersistentDisk.pdName && writes(a.gcePersistentDisk, b.gcePersistentDisk)
    );
  }
  if (a.iscsi && b.iscsi) return a.iscsi.iqn === b.iscsi.iqn && writes(a.iscsi, b.iscsi);
  if (!a.rbd || !b.rbd) return false;
  const sharesMonitor = a.rbd.monitors?.some((monitor) => b.rbd?.monitors?.includes(monitor)) ?? false;
  const isOneImage = (a.rbd.pool ?? "rbd") === (b.rbd.pool ?? "rbd") && a.rbd.image === b.rbd.image;
  return sharesMonitor && isOneImage && writes(a.rbd, b.rbd);
}
