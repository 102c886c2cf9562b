import type { Cluster } from "../../cluster/cluster.ts";
import type { StorageClass } from "../../kube/api.ts";
import { unique } from "../../util/collections.ts";
import { memoize } from "../../util/memoize.ts";
import { amountOf } from "../../kube/quantity.ts";
import { fieldOf, labelsOf, type Resource } from "../../kube/resource.ts";
import { selects } from "../../kube/selector.ts";
import type { Answer } from "../../kube/unknown.ts";
import type { Claim } from "../claims.ts";
import type { Host } from "../host.ts";
import { bothOf, matchesTerms, NODE_NAME, type Term, termOf, termsOf } from "../node-terms.ts";
import type { Pod } from "../pod.ts";
import { BY_CLAIM, BY_VOLUME } from "../residents.ts";
import { isNodeLocal, type OpenSupply, storageAsked, storageOf, type Volume } from "../supply.ts";
import type { World } from "../world.ts";
import type { Filter, Rejection } from "./filter.ts";

const ELSEWHERE = ["node(s) didn't match PersistentVolume's node affinity"];
const NO_VOLUME = ["node(s) didn't find available persistent volumes to bind"];
const NO_STORAGE = ["node(s) did not have enough free storage"];
const UNBOUND = ["pod has unbound immediate PersistentVolumeClaims"];
const ANYWHERE: readonly Term[] = [[]];

export const volumeBinding: Filter = (pod, world) => {
  if (pod.claims.length === 0) return undefined;
  return (host) => {
    const { rejections } = bind(pod, host, world);
    const sure = rejections.filter(({ unknown }) => !unknown);
    const first = sure.find(({ everywhere }) => everywhere) ?? sure[0] ?? rejections[0];
    return first && !first.everywhere && sure.length > 1
      ? { ...first, reasons: unique(sure.flatMap(({ reasons }) => reasons)) }
      : first;
  };
};

export interface Binding {
  /** The free volumes that the pod's claims take, by claim. */
  readonly volumes: Map<string, Volume>;
  readonly rejections: Rejection[];
}

/** What becomes of the pod's claims on this host. */
export function bind(pod: Pod, host: Host, world: World): Binding {
  const binding: Binding = { volumes: new Map(), rejections: [] };
  // A node that does not exist yet must satisfy the pod and all its volumes with one set of labels.
  let needs = host.node ? ANYWHERE : pod.nodeTerms;
  if (matchesTerms(host, needs) === "no") needs = ANYWHERE;
  const reaches = (terms: readonly Term[]): Answer => matchesTerms(host, host.node ? terms : bothOf(needs, terms));

  function require(claim: Claim, terms: readonly Term[], reasons: readonly string[], volume?: Volume): void {
    const matches = reaches(terms);
    if (matches !== "no" && !host.node) needs = bothOf(needs, terms);
    if (matches === "yes") return;
    binding.rejections.push({ kind: "volumePlace", reasons, claim, terms, volume, unknown: matches === "unknown" });
  }

  function bindOpen(claim: Claim, supply: OpenSupply): Rejection | undefined {
    const { waitsForPod, provisioner } = supply;
    if (waitsForPod && pod.nodeName !== undefined) return { kind: "claimNotBound", reasons: NO_VOLUME, claim };
    const selected = claim.body.metadata?.annotations?.["volume.kubernetes.io/selected-node"];
    if (selected && world.fleet.node(selected)) {
      if (selected !== host.name) return { kind: "noVolume", reasons: NO_VOLUME, claim };
    } else {
      const free = freeVolumes(supply, world, [...binding.volumes.values()]);
      const volume = free.find((candidate) => reaches(volumeTerms(candidate)) !== "no");
      const taken = waitsForPod ? volume : (volume ?? free[0]);
      if (taken) {
        binding.volumes.set(claim.key, taken);
        require(claim, volumeTerms(taken), ELSEWHERE, taken);
        return undefined;
      }
    }
    if (!provisioner) {
      const reasons = waitsForPod ? NO_VOLUME : UNBOUND;
      return { kind: "noVolume", reasons, claim, everywhere: !waitsForPod, unknown: supply.doubt !== undefined };
    }
    require(claim, topologyTerms(provisioner), waitsForPod ? NO_VOLUME : ELSEWHERE);
    const isRefused = binding.rejections.some((rejection) => rejection.reasons === NO_VOLUME);
    const lacksRoom = waitsForPod && !isRefused && !hasStorage(world.cluster, host, claim, provisioner);
    return lacksRoom ? { kind: "noStorage", reasons: NO_STORAGE, claim } : undefined;
  }

  // The smallest claim chooses first.
  for (const claim of pod.claims.toSorted((a, b) => storageAsked(a.body) - storageAsked(b.body))) {
    const { supply } = claim;
    if (supply.state === "deleting") {
      const reasons = [`persistentvolumeclaim "${claim.name}" is being deleted`];
      binding.rejections.push({ kind: "claimNotBound", reasons, claim, everywhere: true });
    } else if (supply.state === "bound") {
      require(claim, volumeTerms(supply.volume), ELSEWHERE, supply.volume);
    } else if (supply.state === "open") {
      const user = world.find(BY_CLAIM, claim.key).find((resident) => resident.pod);
      const volume = user?.volumes?.get(claim.key);
      if (volume) {
        binding.volumes.set(claim.key, volume);
        require(claim, volumeTerms(volume), ELSEWHERE, volume);
      } else if (user && user.host !== host.name && supply.provisioner && isNodeLocal(supply.provisioner)) {
        const terms = [termOf([{ key: NODE_NAME, operator: "In", values: ["that of its first pod"], at: claim.at }])];
        binding.rejections.push({ kind: "volumePlace", reasons: ELSEWHERE, claim, terms });
      } else {
        const rejection = bindOpen(claim, supply);
        if (rejection) binding.rejections.push(rejection);
      }
    }
  }
  return binding;
}

/** A claim that does not wait for a pod gets the smallest volume, wherever that is. */
function freeVolumes({ volumes, waitsForPod }: OpenSupply, world: World, taken: readonly Volume[]): Volume[] {
  const free = volumes.filter((volume) => !taken.includes(volume) && world.find(BY_VOLUME, volume.name).length === 0);
  const [smallest] = free;
  return waitsForPod || !smallest ? free : free.filter((volume) => storageOf(volume) === storageOf(smallest));
}

export const volumeTerms = memoize((volume: Volume): readonly Term[] => {
  const required = volume.body.spec?.nodeAffinity?.required;
  return required ? termsOf(required, fieldOf(volume, "spec", "nodeAffinity", "required")) : ANYWHERE;
});

const topologyTerms = memoize((storageClass: Resource<StorageClass>): readonly Term[] => {
  const terms = storageClass.body.allowedTopologies?.map(({ matchLabelExpressions = [] }, i) =>
    termOf(
      matchLabelExpressions.map(({ key = "", values = [] }, j) => {
        const at = fieldOf(storageClass, "allowedTopologies", i, "matchLabelExpressions", j);
        return { key, operator: "In", values, at };
      }),
    ),
  );
  return terms?.length ? terms : ANYWHERE;
});

/** Only a driver that publishes its capacity is asked. */
function hasStorage(cluster: Cluster, { node }: Host, claim: Claim, storageClass: Resource<StorageClass>): boolean {
  const driver = cluster.get("CSIDriver", undefined, storageClass.body.provisioner ?? "");
  if (!node || driver?.source !== "snapshot" || !driver.body.spec?.storageCapacity) return true;
  if (!cluster.covers("CSIStorageCapacity")) return true;
  return cluster
    .all("CSIStorageCapacity")
    .some(
      ({ body }) =>
        body.storageClassName === storageClass.name &&
        (amountOf("storage", body.maximumVolumeSize ?? body.capacity ?? 0) ?? 0) >= storageAsked(claim.body) &&
        selects(body.nodeTopology, labelsOf(node)) === "yes",
    );
}
