// Pods that fit, or may, and whose owner should still hear of it.
import type { Cluster } from "../../cluster/cluster.ts";
import { unique } from "../../util/collections.ts";
import { identityOf, nameOf } from "../../kube/identity.ts";
import { childOf, fieldOf } from "../../kube/resource.ts";
import { snippet } from "../../kube/snippet.ts";
import { listOf } from "../../util/wording.ts";
import type { Problem } from "../../model/problem.ts";
import { ZONE } from "../../pools/labels.ts";
import { domainOf, type Host, UNKNOWN_DOMAIN } from "../../scheduler/host.ts";
import { eligibleFor, type Fit, verdictsOn } from "../../scheduler/judge.ts";
import type { Pod } from "../../scheduler/pod.ts";
import type { World } from "../../scheduler/world.ts";
import { seeAlso } from "./blame/blame.ts";
import { diagnose } from "./blame/index.ts";
import { blameLostLabel } from "./blame/labels.ts";
import { placementsOf } from "./subjects.ts";
import { headline } from "./wording.ts";

export function* nearMisfits(cluster: Cluster): Generator<Problem> {
  for (const { scene, first } of placementsOf(cluster)) {
    const [pod, world] = [scene.pod(0), scene.empty];
    const problem =
      first &&
      (unseenVolume(pod, world, first) ??
        lostLabel(pod, world, first) ??
        unsharableDisk(pod) ??
        zoneLottery(pod, world));
    if (problem) yield problem;
  }
}

function unseenVolume(pod: Pod, world: World, { host, doubt }: Fit): Problem | undefined {
  if (doubt?.kind !== "noVolume" || doubt.claim.supply.state !== "open") return undefined;
  const { at, label, help, related, target } = diagnose(pod, world, [{ host, rejections: [doubt] }]);
  const text = `${nameOf(pod.workload.resource)} has a claim that no volume in view can satisfy`;
  return { at, label, help, related, target, ...headline(world.cluster, text, doubt.claim.supply.doubt) };
}

function lostLabel(pod: Pod, world: World, { host: { pool } }: Fit): Problem | undefined {
  const nodes = pool ? world.fleet.nodesOf(pool) : [];
  const lost = nodes.length > 0 ? blameLostLabel({ pod, world, verdicts: verdictsOn(pod, world, nodes) }) : undefined;
  const text = `${nameOf(pod.workload.resource)} fits no existing node`;
  return lost && { ...lost, ...headline(world.cluster, text, `pool ${pool?.name ?? ""} can add one`) };
}

const ZONAL_DISKS =
  /^(ebs\.csi\.|pd\.csi\.storage\.gke\.io$|disk\.csi\.azure\.com$|kubernetes\.io\/(aws-ebs|gce-pd|azure-disk)$)/;

/** These drivers share a disk between nodes only as a raw block device. */
function unsharableDisk({ claims, workload }: Pod): Problem | undefined {
  for (const { supply, body, declaredAt, name, namespace, at } of claims) {
    const storageClass = supply.state === "open" && supply.volumes.length === 0 ? supply.provisioner : undefined;
    const driver = storageClass?.body.provisioner ?? "";
    const isShared = body.spec?.accessModes?.includes("ReadWriteMany") && body.spec.volumeMode !== "Block";
    if (!storageClass || !isShared || !ZONAL_DISKS.test(driver)) continue;
    const declared = childOf(declaredAt, "spec", "accessModes");
    return {
      at,
      severity: "warning",
      message: `${nameOf(workload.resource)} may wait for ever for claim ${name}: ${driver} makes disks, and shares none as a file system`,
      label: `the claim asks StorageClass ${storageClass.name} for ReadWriteMany`,
      help: `use a class of network file systems, or give the claim:\n${snippet(declared, { accessModes: ["ReadWriteOnce"] })}`,
      target: identityOf("PersistentVolumeClaim", namespace, name),
      related: seeAlso(declared, "asked for here"),
    };
  }
  return undefined;
}

/** A class that binds at once picks the disk's zone with no thought for the pod. */
function zoneLottery(pod: Pod, world: World): Problem | undefined {
  const zonesOf = (hosts: readonly Host[]): string[] => unique(hosts.flatMap((host) => domainOf(host, ZONE) ?? []));
  for (const { supply, at, name, namespace } of pod.claims) {
    const isAtOnce = supply.state === "open" && !supply.waitsForPod && supply.volumes.length === 0;
    const storageClass = isAtOnce ? supply.provisioner : undefined;
    if (!storageClass || storageClass.body.allowedTopologies || !ZONAL_DISKS.test(storageClass.body.provisioner ?? ""))
      continue;
    const { nodes, offers } = eligibleFor(pod, world);
    const usable = zonesOf([...nodes, ...offers]);
    const wrong = zonesOf([...world.fleet.nodes, ...world.fleet.offers]).filter((zone) => !usable.includes(zone));
    if (wrong.length === 0 || [...usable, ...wrong].includes(UNKNOWN_DOMAIN)) continue;
    const declared = fieldOf(storageClass, "volumeBindingMode");
    return {
      at,
      severity: "warning",
      message: `${nameOf(pod.workload.resource)} stays Pending if its disk is made in ${listOf(wrong, 4, "or")}`,
      label: `StorageClass ${storageClass.name} picks a zone before the pod is placed`,
      help: `use a StorageClass with:\n${snippet(declared, { volumeBindingMode: "WaitForFirstConsumer" })}`,
      target: identityOf("PersistentVolumeClaim", namespace, name),
      related: seeAlso(declared, "it binds at once"),
    };
  }
  return undefined;
}
