// A kind config lists nodes one by one, so each is a pool of one.
import { load } from "js-yaml";
import type { Cluster } from "../cluster/cluster.ts";
import { isList } from "../util/json.ts";
import { poolFrom } from "./build.ts";
import { declarationsOf, Declared } from "./declared.ts";
import { exactly, HOSTNAME, type LabelEntry, labelsFrom, labelsFromFlag } from "./labels.ts";
import type { NodePool } from "./pool.ts";
import { CONTROL_PLANE, noSchedule, taintsFrom } from "./taints.ts";

export function kindPools(cluster: Cluster): NodePool[] {
  return declarationsOf(cluster, "Cluster.kind.x-k8s.io", "Cluster.kind.sigs.k8s.io").flatMap((resource) => {
    const config = Declared.in(resource);
    const nodes = config.get("nodes").orDefault([{}], config).items;
    const seen = new Map<string, number>();
    return nodes.map((node) => {
      const role = node.get("role").text ?? "control-plane";
      const ordinal = (seen.get(role) ?? 0) + 1;
      seen.set(role, ordinal);
      const name = `${config.get("name").text ?? "kind"}-${role}${ordinal > 1 ? ordinal : ""}`;
      const isControlPlane = role === "control-plane";
      const registrations = registrationsOf([config, node], isControlPlane && ordinal === 1 ? "Init" : "Join");
      const patched = registrations.map((entry) => entry.get("taints")).findLast(({ value }) => value !== undefined);
      const taints = patched ? taintsFrom(patched) : isControlPlane ? [noSchedule(CONTROL_PLANE)] : [];
      return poolFrom({
        name,
        format: "kind",
        at: node.at,
        labels: [
          [HOSTNAME, exactly(name)],
          ...(isControlPlane ? [[CONTROL_PLANE, exactly("")] as const] : []),
          ...labelsFrom(node.get("labels")),
          ...registrations.flatMap(kubeletLabels),
        ],
        taints: taints.filter(({ key }) => nodes.length > 1 || key !== CONTROL_PLANE),
        taintsUnknown: [config, node].some((owner) =>
          owner.get("kubeadmConfigPatchesJSON6902").items.some(patchesTaints),
        ),
        maxNodes: 1,
        owns: (existing) => existing.name === name,
      });
    });
  });
}

/** Finds each `nodeRegistration` in the kubeadm patches, which are YAML inside a string. */
function registrationsOf(owners: readonly Declared[], phase: "Init" | "Join"): Declared[] {
  return owners
    .flatMap((owner) => owner.get("kubeadmConfigPatches").items)
    .map(({ text = "", at }) => new Declared(parsed(text), at))
    .filter((patch) => patch.get("kind").text === `${phase}Configuration`)
    .map((patch) => patch.get("nodeRegistration"));
}

function parsed(text: string): unknown {
  try {
    return load(text);
  } catch {
    // kind refuses such a file, so there is no node to describe.
    return undefined;
  }
}

function kubeletLabels(registration: Declared): LabelEntry[] {
  const flags = registration.get("kubeletExtraArgs");
  if (!isList(flags.value)) return labelsFromFlag(flags.get("node-labels"));
  return flags.items
    .filter((flag) => flag.get("name").text === "node-labels")
    .flatMap((flag) => labelsFromFlag(flag.get("value")));
}

function patchesTaints(patch: Declared): boolean {
  return patch.get("patch").text?.includes("taints") ?? false;
}
