// Volumes that one node at a time can attach. The scheduler ignores this; the pod is placed and then cannot start.
import type { Cluster } from "../cluster/cluster.ts";
import { unique } from "../util/collections.ts";
import { HOSTNAME } from "../pools/labels.ts";
import type { Claim } from "./claims.ts";
import type { Host } from "./host.ts";
import { allFits, assume, candidatesFor, firstFit } from "./judge.ts";
import { acceptedValues, bothOf, matchesTerms } from "./node-terms.ts";
import type { Pod } from "./pod.ts";
import { isNodeLocal, type Volume } from "./supply.ts";
import type { World } from "./world.ts";

/** File systems are mounted without being attached, whatever their access mode says. */
const NEVER_ATTACHED = /nfs|efs|smb|cifs|file|cephfs|fsx|gluster|fuse|s3|blob/i;
const IN_TREE_DISKS = [
  "awsElasticBlockStore",
  "azureDisk",
  "cinder",
  "fc",
  "gcePersistentDisk",
  "iscsi",
  "rbd",
  "vsphereVolume",
];

export function attachesToOneNode(cluster: Cluster, { isShared, modes, supply }: Claim): boolean {
  const isExclusive = (offered: readonly string[] = []): boolean =>
    offered.includes("ReadWriteOnce") && !offered.some((mode) => mode.endsWith("Many"));
  const attaches = (driver = ""): boolean => {
    const known = cluster.get("CSIDriver", undefined, driver);
    return known ? known.body.spec?.attachRequired !== false : !NEVER_ATTACHED.test(driver);
  };
  const isDisk = ({ body: { spec = {} } }: Volume): boolean =>
    isExclusive(spec.accessModes) &&
    (spec.csi ? attaches(spec.csi.driver) : IN_TREE_DISKS.some((kind) => kind in spec));
  if (!isShared) return false;
  if (supply.state === "bound") return isDisk(supply.volume);
  if (supply.state !== "open") return isExclusive(modes);
  if (supply.volumes[0]) return isDisk(supply.volumes[0]);
  const { provisioner } = supply;
  return !!provisioner && isExclusive(modes) && !isNodeLocal(provisioner) && attaches(provisioner.body.provisioner);
}

const MOST_HOSTS_TRIED = 500;
const MOST_TERMS_JOINED = 4;

/** Whether all the pods fit on one host: `fixed`, if the volume is already attached there. */
export function canShareNode(pods: readonly Pod[], world: World, fixed?: Host): boolean {
  const [first] = pods;
  if (!first) return true;
  const hosts = fixed ? [fixed] : [...candidatesFor(first, world)];
  return hosts.length > MOST_HOSTS_TRIED || hosts.some((host) => fitOn(host, pods, world.fork()));
}

function fitOn(start: Host, pods: readonly Pod[], world: World): boolean {
  let host = start;
  // A node that is yet to be made must suit them all with one set of labels.
  const terms = unique(pods.map(({ nodeTerms }) => nodeTerms))
    .slice(0, MOST_TERMS_JOINED)
    .reduce(bothOf);
  if (!host.node && matchesTerms(host, terms) === "no") return false;
  for (const pod of pods) {
    if (
      !firstFit(
        pod,
        world,
        [...candidatesFor(pod, world)].filter((other) => other === host),
      )
    )
      return false;
    host = world.hostOf(assume(pod, host, world)) ?? host;
  }
  return true;
}

/** Whether the scheduler may put one of the pods on another node than the first, or than `fixed`. */
export function maySeparate(pods: readonly Pod[], start: World, fixed?: Host): boolean {
  const names = pods.flatMap(
    ({ nodeName, nodeTerms }) => nodeName ?? acceptedValues(nodeTerms, HOSTNAME) ?? ["any", "other"],
  );
  if (!fixed && unique(names).length === 1) return false;
  const world = start.fork();
  const [first, ...rest] = pods;
  const fit = !fixed && first ? firstFit(first, world) : undefined;
  const taken = fixed?.name ?? (first && fit && assume(first, fit.host, world).host);
  return [...new Set(fixed ? pods : rest)].some((pod) => allFits(pod, world).some(({ host }) => host.name !== taken));
}
