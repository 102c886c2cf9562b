// Lists the PersistentVolumeClaims that one pod mounts, including those that templates will make.
import type { Cluster } from "../../cluster/cluster.ts";
import type { PersistentVolumeClaim } from "../../kube/api.ts";
import { driverOf } from "../../kube/csi-migration.ts";
import { numberAt } from "../../util/json.ts";
import { childOf, type Field, fieldOf, type Resource } from "../../kube/resource.ts";
import type { Workload } from "../../kube/workload.ts";
import { type ClaimBinding, bindingOf } from "./claim-binding.ts";

export interface ClaimRequest {
  readonly namespace: string;
  readonly name: string;
  readonly body: PersistentVolumeClaim;
  /** Where the claim, or the template that makes it, is written. */
  readonly declaredAt: Field;
  /** The claim object. It is absent for a claim that a template has yet to make. */
  readonly resource?: Resource<PersistentVolumeClaim> | undefined;
}

export interface Claim extends ClaimRequest {
  /** The claim's `namespace/name`. */
  readonly key: string;
  /** Where the workload names the claim. */
  readonly at: Field;
  /** Every replica mounts this one claim. */
  readonly isShared: boolean;
  readonly modes: readonly string[];
  readonly binding: ClaimBinding;
}

export function podNameOf({ resource, controller }: Workload, replica: number): string {
  if (controller === "Pod") return resource.name;
  if (controller !== "StatefulSet") return `${resource.name}-<pod ${replica + 1}>`;
  return `${resource.name}-${(numberAt(resource.body, "spec", "ordinals", "start") ?? 0) + replica}`;
}

export function hasOwnClaims({ claimTemplates, spec }: Workload): boolean {
  return claimTemplates.length > 0 || (spec.volumes?.some(({ ephemeral }) => ephemeral) ?? false);
}

/** A claim that does not exist is left out: another rule reports it, or something else will make it. */
export function claimsOf(cluster: Cluster, workload: Workload, replica: number): Claim[] {
  const { namespace, claimTemplates, spec } = workload;
  const claims = new Map<string, Claim>();
  function add(name: string, at: Field, template?: { body: PersistentVolumeClaim; at: Field }): void {
    const resource = cluster.get("PersistentVolumeClaim", namespace, name);
    const source = resource ? { body: resource.body, at: fieldOf(resource) } : template;
    if (!source) return;
    const request = { namespace, name, body: source.body, declaredAt: source.at, resource };
    const modes = source.body.spec?.accessModes ?? [];
    const key = `${namespace}/${name}`;
    claims.set(key, { ...request, key, at, isShared: !template, modes, binding: bindingOf(cluster, request) });
  }

  for (const { claim, at } of claimTemplates) {
    const name = `${claim.metadata?.name ?? ""}-${podNameOf(workload, replica)}`;
    add(name, childOf(at, "metadata", "name"), { body: claim, at });
  }
  spec.volumes?.forEach(({ name = "", persistentVolumeClaim, ephemeral }, i) => {
    if (claimTemplates.some(({ claim }) => claim.metadata?.name === name)) return;
    if (persistentVolumeClaim) {
      add(persistentVolumeClaim.claimName ?? "", workload.at("volumes", i, "persistentVolumeClaim", "claimName"));
    } else if (ephemeral?.volumeClaimTemplate) {
      const template = {
        body: ephemeral.volumeClaimTemplate,
        at: workload.at("volumes", i, "ephemeral", "volumeClaimTemplate"),
      };
      add(`${podNameOf(workload, replica)}-${name}`, workload.at("volumes", i, "name"), template);
    }
  });
  return [...claims.values()];
}

/** The CSI drivers of the first replica's claims, each with the field that names the claim. */
export function csiDriversOf(cluster: Cluster, workload: Workload): { driver: string; at: Field }[] {
  return claimsOf(cluster, workload, 0).flatMap(({ binding, at }) => {
    const bound = binding.state === "bound" ? binding.volume.body.spec?.csi?.driver : undefined;
    const provisioner =
      binding.state === "open" && binding.volumes.length === 0 ? binding.provisioner?.body.provisioner : bound;
    return provisioner === undefined ? [] : { driver: driverOf(provisioner), at };
  });
}
