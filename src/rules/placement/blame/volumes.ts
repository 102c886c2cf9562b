import { unique } from "../../../util/collections.ts";
import { identityOf } from "../../../kube/identity.ts";
import { childOf } from "../../../kube/resource.ts";
import { count, listOf } from "../../../util/wording.ts";
import type { Claim } from "../../../scheduler/claims.ts";
import { formatHolder } from "../../../scheduler/describe.ts";
import { volumeTerms } from "../../../scheduler/filters/volume-binding.ts";
import { formatTerms, matchesTerms } from "../../../scheduler/node-terms.ts";
import { BY_VOLUME } from "../../../scheduler/residents.ts";
import { type OpenSupply, whyNot } from "../../../scheduler/supply.ts";
import { hostsPhrase } from "../wording.ts";
import { type Blame, type Miss, type Of, seeAlso } from "./blame.ts";

type VolumeFault = Of<"volumePlace" | "noVolume" | "noStorage" | "claimNotBound" | "claimInUse" | "volumeLimit">;

export function blameVolume(fault: VolumeFault, miss: Miss): Blame {
  const { claim } = fault;
  return {
    at: claim.at,
    target: identityOf("PersistentVolumeClaim", claim.namespace, claim.name),
    ...adviceOn(fault, miss),
  };
}

type Advice = Omit<Blame, "at" | "target">;

function adviceOn(fault: VolumeFault, miss: Miss): Advice {
  const { claim } = fault;
  switch (fault.kind) {
    case "volumePlace":
      return adviceOnPlace(fault, miss);
    case "noVolume":
      return claim.supply.state === "open" ? adviceOnSupply(claim, claim.supply, miss) : { label: "", help: "" };
    case "noStorage":
      return {
        label: `its storage driver reports too little room for claim ${claim.name}`,
        help: "ask for less storage, or add disks to the nodes",
      };
    case "claimNotBound":
      return fault.everywhere
        ? {
            label: `claim ${claim.name} is being deleted`,
            help: "let the deletion finish by stopping the pods that still mount it, then apply the claim again",
          }
        : {
            label: `claim ${claim.name} binds only when the scheduler places a pod, and nodeName skips the scheduler`,
            help: `replace nodeName by a nodeSelector on kubernetes.io/hostname: ${miss.pod.nodeName ?? ""}`,
          };
    case "claimInUse":
      return {
        label: `claim ${claim.name} is ReadWriteOncePod, and ${formatHolder(fault.holder, miss.pod)} has it`,
        help: "give each pod a claim of its own, as a StatefulSet's volumeClaimTemplates do",
        related: claim.isShared ? seeAlso(childOf(claim.declaredAt, "spec", "accessModes"), "one pod at a time") : [],
      };
    case "volumeLimit":
      return {
        label: `node ${miss.host.name} can attach only ${count(fault.limit, "volume")} of ${fault.driver}`,
        help: "add a node, or move a pod with volumes off one",
      };
  }
}

function adviceOnPlace({ claim, volume, terms }: Of<"volumePlace">, { world: { fleet }, verdicts }: Miss): Advice {
  const place = formatTerms(terms);
  const there = verdicts.filter(({ host }) => matchesTerms(host, terms) !== "no").map(({ host }) => host);
  const first = terms[0]?.[0]?.[0].at;
  const source = first?.resource?.type === "StorageClass" ? `StorageClass ${first.resource.name}` : undefined;
  const label = volume
    ? `claim ${claim.name} ${claim.supply.state === "bound" ? "is bound to" : "gets"} volume ${volume.name}, which needs ${place}`
    : source
      ? `${source} makes the volume of claim ${claim.name} only where ${place}`
      : `the volume of claim ${claim.name} is made on the node of the first pod`;
  const otherwise = volume ? "restore the data to a new claim where the pod can run" : "use another StorageClass";
  const help =
    there.length > 0 && !fleet.isBlind
      ? `let the pod run on ${hostsPhrase(there)}, where the volume can be used, or ${otherwise}`
      : fleet.isBlind
        ? `let the pod run where ${place}, or ${otherwise}`
        : `add a node with ${place}, or ${otherwise}`;
  return { label, help, related: first === claim.at ? [] : seeAlso(first, "the volume can be used only here") };
}

function adviceOnSupply(claim: Claim, { volumes, considered, className }: OpenSupply, { world }: Miss): Advice {
  const { spec } = claim.body;
  const free = volumes.filter(({ name }) => world.find(BY_VOLUME, name).length === 0);
  const related = claim.isShared ? seeAlso(childOf(claim.declaredAt, "metadata", "name"), "the claim") : [];
  const size = spec?.resources?.requests?.storage ?? "any size";
  const help = `add a PersistentVolume of class "${className}" with ${size} and ${listOf(spec?.accessModes ?? [])}, or use a StorageClass that provisions`;
  if (spec?.volumeName) {
    const why = considered[0] ? whyNot(considered[0], claim, true) : "does not exist";
    const label = `claim ${claim.name} names volume ${spec.volumeName}, which ${why ?? ""}`;
    return { label, help: "make the volume and the claim agree, or take volumeName out of the claim", related };
  }
  if (free.length > 0) {
    const places = listOf(unique(free.map((volume) => formatTerms(volumeTerms(volume)))), 3, "or");
    return {
      label: `the free volumes for claim ${claim.name} need ${places}`,
      help: `let the pod run there; or ${help}`,
      related,
    };
  }
  const faults = considered.map((volume) => `${volume.name} ${whyNot(volume, claim) ?? "goes to another claim"}`);
  const label = `nothing provisions claim ${claim.name}, and ${faults.length > 0 ? listOf(faults, 3) : "there is no PersistentVolume for it"}`;
  return { label, help, related };
}
