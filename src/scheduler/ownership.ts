// Which running pods are a workload's own, and what the apply does to them.
import { isDeepStrictEqual } from "node:util";
import type { Cluster } from "../cluster/cluster.ts";
import type { PodSpec } from "../kube/api.ts";
import { memoize } from "../kube/collections.ts";
import type { Identity } from "../kube/identity.ts";
import { isList, isObject, listAt, textAt, valueAt } from "../kube/json.ts";
import { podLimits, podRequests } from "../kube/requests.ts";
import { selects } from "../kube/selector.ts";
import { isUnknown } from "../kube/unknown.ts";
import { builtInWorkload, containersOf, type Workload, WORKLOAD_KINDS } from "../kube/workload.ts";
import { hostPortsOf } from "./ports.ts";
import type { Pod } from "./pod.ts";
import { BY_NAMESPACE, type Index, type Resident } from "./residents.ts";
import { RUNNING_PODS } from "./running-pods.ts";
import type { World } from "./world.ts";

let workloadsSeen = 0;
// One resource may give several workloads, so its name will not do.
const idOf = memoize<Workload, string>(() => String(workloadsSeen++));
const BY_WORKLOAD: Index = ({ pod }) => (pod ? [idOf(pod.workload)] : []);

/** The pods of the same workload that a simulation has placed. */
export function siblingsOf({ workload }: Pod, world: World): Resident[] {
  return world.find(BY_WORKLOAD, idOf(workload));
}

const stemOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf("-")));

/** A ReplicaSet or Job is named after its Deployment or CronJob, so a snapshot need not hold it. */
const BY_OWNER: Index = ({ resource, namespace }) => {
  const owners = resource?.body.metadata?.ownerReferences;
  if (!owners) return [];
  const { kind = "", name: owner = "" } = owners.find(({ controller }) => controller) ?? owners[0] ?? {};
  if (kind === "") return [];
  const direct = `${namespace}/${kind}/${owner}`;
  return kind === "ReplicaSet" || kind === "Job" ? [direct, `${namespace}/${kind} of/${stemOf(owner)}`] : [direct];
};

const firstWordOf = (name: string): string => name.slice(0, name.indexOf("-") + 1);

/** Pods with no owner. The key is coarse because it is worked out for every one of them. */
const BY_FIRST_WORD: Index = ({ resource, name }) =>
  resource?.body.metadata?.ownerReferences?.length ? [] : [firstWordOf(name)];

function running(cluster: Cluster, index: Index, key: string): Resident[] {
  return [...(cluster.snapshot?.objects.view(RUNNING_PODS).residents.find(index, key) ?? [])];
}

function runningUnder(cluster: Cluster, namespace: string | undefined, owner: string): Resident[] {
  return running(cluster, BY_OWNER, `${namespace ?? ""}/${owner}`);
}

/** The pods with no owner that this one could have named. */
function namedAfter(cluster: Cluster, { namespace, name }: Identity): Resident[] {
  return running(cluster, BY_FIRST_WORD, firstWordOf(`${name}-`)).filter(
    (pod) => pod.namespace === namespace && (stemOf(pod.name) === name || stemOf(stemOf(pod.name)) === name),
  );
}

/** The snapshot's pods that this object controls, or that it is. */
export function podsOfOwner(cluster: Cluster, { kind, namespace, name }: Identity, behavesLike = kind): Resident[] {
  if (kind === "Pod") {
    const { objects } = cluster.snapshot ?? {};
    const pod = objects?.get("Pod", namespace, name);
    const resident = pod && objects?.view(RUNNING_PODS).residentOf(pod);
    return resident ? [resident] : [];
  }
  const between = behavesLike === "Deployment" ? "ReplicaSet" : behavesLike === "CronJob" ? "Job" : undefined;
  const direct = runningUnder(cluster, namespace, `${kind}/${name}`);
  return between ? [...direct, ...runningUnder(cluster, namespace, `${between} of/${name}`)] : direct;
}

export function ownPods(cluster: Cluster, { resource, controller, labels, namespace }: Workload): Resident[] {
  const owned = podsOfOwner(cluster, resource, controller);
  if (owned.length > 0 || resource.type === "Pod") return owned;
  if (!WORKLOAD_KINDS.includes(resource.type)) {
    // An operator or a chart owns its pods through objects of its own, and names them after the resource.
    const mayRun = resource.live !== undefined || !cluster.covers(resource.type);
    return mayRun
      ? running(cluster, BY_NAMESPACE, namespace).filter(({ name }) => `-${name}-`.includes(`-${resource.name}-`))
      : [];
  }
  // A snapshot that was trimmed of ownerReferences. These controllers adopt such pods in any case.
  const isSure = !!resource.live || resource.source === "snapshot" || /^(Daemon|Stateful|Replica)Set$/.test(controller);
  return namedAfter(cluster, resource).filter(
    (pod) => (isSure || isOfReplicaSet(pod)) && selects({ matchLabels: labels }, pod.labels) === "yes",
  );
}

const isOfReplicaSet = ({ name, labels }: Resident): boolean =>
  "pod-template-hash" in labels || /-\w{5,10}-\w{5}$/.test(name);

/** Whether its running pods show that it changes, where the snapshot lacks the workload itself. */
export function replacesImage(cluster: Cluster, workload: Workload): boolean {
  const imagesOf = (spec: unknown): unknown[] =>
    listAt(spec, "containers").map((container) => textAt(container, "image")?.replace(/.*\//, ""));
  const mine = imagesOf(workload.spec);
  const pods = ownPods(cluster, workload).map(({ resource }) => imagesOf(valueAt(resource?.body, "spec")));
  // A webhook may have added containers, or pointed them at a mirror.
  return (
    pods.length > 0 &&
    pods.every((theirs) => mine.some((image) => theirs.every((other) => differs(image, other))) && theirs.length > 0)
  );
}

export type Change =
  /** The snapshot does not have the workload. */
  | "new"
  | "same"
  /** Its pods are replaced by ones that ask for the same place. */
  | "replaced"
  /** Its pods are replaced by ones that ask for a different place. */
  | "reshaped";

export const changeOf = memoize((workload: Workload): Change => {
  const { resource, spec, labels, annotations } = workload;
  if (resource.source === "snapshot" || (resource.type === "Pod" && resource.live)) return "same";
  if (!resource.live) return "new";
  const old = builtInWorkload(resource.live);
  if (!old) {
    const isEdited = differs(valueAt(resource.body, "spec"), valueAt(resource.live.body, "spec"));
    return isEdited && !workload.partial ? "reshaped" : "replaced";
  }
  const oldSpec = old.spec;
  const isHidden = resource.unknown.length > 0;
  if (!isHidden && !isDeepStrictEqual(footprintOf(spec), footprintOf(oldSpec))) return "reshaped";
  // The API server adds labels to a Job's template, which cannot be changed anyway.
  if (workload.controller !== "Job" && !isDeepStrictEqual({ ...labels }, { ...old.labels })) return "reshaped";
  const showsArguments = resource.live.unknown.length === 0;
  const isSame = !differs({ annotations, spec }, { annotations: old.annotations, spec: oldSpec });
  return isSame && (isHidden || isDeepStrictEqual(outlineOf(spec, showsArguments), outlineOf(oldSpec, showsArguments)))
    ? "same"
    : "replaced";
});

/** Without what is empty or a default, so that a manifest equals what the API server stored for it. */
function pruned(value: unknown): unknown {
  if (isList(value)) return value.length > 0 ? value.map(pruned) : undefined;
  if (!isObject(value)) return value === "" || value === "Equal" ? undefined : value;
  const entries = Object.entries(value).flatMap(([key, item]) =>
    pruned(item) === undefined ? [] : [[key, pruned(item)]],
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function footprintOf(spec: PodSpec): unknown {
  const { nodeName, nodeSelector = {}, affinity, tolerations, runtimeClassName, priorityClassName } = spec;
  const required = (kind: "nodeAffinity" | "podAffinity" | "podAntiAffinity"): unknown =>
    affinity?.[kind]?.requiredDuringSchedulingIgnoredDuringExecution;
  return pruned([
    [nodeName, Object.entries(nodeSelector).sort(), tolerations, runtimeClassName, priorityClassName],
    [required("nodeAffinity"), required("podAffinity"), required("podAntiAffinity")],
    spec.topologySpreadConstraints?.filter(({ whenUnsatisfiable }) => whenUnsatisfiable === "DoNotSchedule"),
    Object.fromEntries(podRequests(spec)),
    hostPortsOf(spec).map(({ port, protocol }) => [port, protocol]),
    spec.volumes?.flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []),
  ]);
}

/** What every form of snapshot keeps, so that its absence there is a difference too. */
function outlineOf(spec: PodSpec, withArguments: boolean): unknown {
  return pruned([
    Object.fromEntries(podLimits(spec)),
    spec.volumes?.map(({ name }) => name),
    withArguments &&
      containersOf(spec).map(({ container }) => [container.command?.length, container.args?.length].map(Boolean)),
    containersOf(spec).map(({ container }) => [container.env?.map(({ name }) => name), container.envFrom?.length]),
  ]);
}

/** Whether a value that both have is different. A snapshot may leave out or mask any other. */
function differs(mine: unknown, stored: unknown): boolean {
  if (isList(mine) && isList(stored)) {
    return mine.length !== stored.length || mine.some((item, i) => differs(item, stored[i]));
  }
  if (isObject(mine) && isObject(stored)) {
    // Quantities are stored in another spelling, and were compared as amounts.
    const keys = Object.keys(mine).filter((key) => !["resources", "sizeLimit", "divisor", "overhead"].includes(key));
    return keys.some((key) => differs(mine[key], valueAt(stored, key)));
  }
  const [a, b] = [textAt(mine), textAt(stored)];
  return !!a && !!b && a !== b && !isUnknown(a) && !isUnknown(b);
}
