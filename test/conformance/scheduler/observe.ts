// Puts generated clusters through the real API server and scheduler, and writes down what they decide.
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { ControlPlane, waitFor } from "../../../scripts/control-plane.ts";
import { object } from "../../support/objects.ts";
import { call, collectionOf, create, list, pathOf, removeAll } from "./api.ts";
import { PROBE, startExtender } from "./extender.ts";
import { NAMESPACES, PLATFORM, ZONE } from "./platform.ts";
import { claimsOf, podOf } from "./replicas.ts";
import { BOUND, provisionedVolume } from "./storage.ts";

const CLUSTER_KINDS = [
  ["v1", "Node"],
  ["v1", "PersistentVolume"],
  ["storage.k8s.io/v1", "CSINode"],
];
const NAMESPACED_KINDS = [
  ["v1", "Pod"],
  ["v1", "PersistentVolumeClaim"],
];
const PLATFORM_KINDS = [...new Map(PLATFORM.map(({ apiVersion, kind }) => [kind, [apiVersion, kind]])).values()];
const PATIENCE_MS = 180_000;

const sharedDelayedClaims = ({ spec }) =>
  (spec.template.spec.volumes ?? [])
    .map((volume) => volume.persistentVolumeClaim?.claimName)
    .filter((name) => name?.startsWith("delayed-"));
const bindsVolumes = (workload) => workload.kind === "StatefulSet" || sharedDelayedClaims(workload).length > 0;
/** Not if it could preempt, or if a later replica would race the binding of a shared claim. */
const canBePlaced = (workload) =>
  workload.spec.replicas > 1 &&
  !workload.spec.template.spec.priorityClassName &&
  !(workload.kind === "StatefulSet" && sharedDelayedClaims(workload).length > 0);
const refusalOf = (pod) =>
  pod?.status.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");

export class Observer {
  changes = new EventEmitter().setMaxListeners(0);
  pods = new Map();

  static async start() {
    const observer = new Observer();
    observer.extender = await startExtender(() => observer.changes.emit("change"));
    // No controller runs to make service accounts or to lift finalizers.
    const apiServerFlags = ["--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection"];
    const plane = (observer.plane = await ControlPlane.start({ apiServerFlags }));
    for (const item of PLATFORM) await create(plane, item);
    const trial = object("v1", "Pod", "trial", {
      metadata: { namespace: "capped" },
      spec: { containers: [{ name: "c", image: "i" }], priorityClassName: "patient", runtimeClassName: "sandbox" },
    });
    await waitFor("admission to know the platform", async () => {
      const { body } = await plane.api("POST", `${collectionOf(trial)}?dryRun=All`, trial);
      return body.spec?.containers[0].resources.requests;
    });
    return observer;
  }

  async stop() {
    await this.plane.stop();
    this.extender.stop();
  }

  /** The snapshot before any workload, and for each workload what became of it when it was tried alone. */
  async observe({ objects, workloads }) {
    const { plane } = this;
    await Promise.all(objects.map((item) => create(plane, item).catch(unlessRefusedPod(item))));
    const kinds = [...PLATFORM_KINDS, ...CLUSTER_KINDS, ...NAMESPACED_KINDS];
    const snapshot = (await Promise.all(kinds.map((kind) => list(plane, ...kind)))).flat();

    // Binding a volume changes the cluster for good, so only one such workload has all its replicas placed, last.
    const replicated = workloads.filter(canBePlaced);
    const claims = workloads.flatMap((workload) => claimsOf(workload, workload.spec.replicas));
    await Promise.all(claims.map((claim) => create(plane, claim)));
    const stopWatching = plane.watch(
      "/api/v1/pods?watch=true&resourceVersion=0&labelSelector=tried",
      ({ object: pod }) => {
        this.pods.set(pod.metadata.uid, pod);
        this.changes.emit("change");
      },
    );
    plane.startScheduler({ extenders: [this.extender.configuration] });

    const verdicts = Object.fromEntries(
      await Promise.all(workloads.map(async (workload) => [workload.metadata.name, await this.probe(workload)])),
    );
    await this.removeTried(NAMESPACES);
    const placeable = replicated.filter(({ metadata }) => verdicts[metadata.name].nodes?.length);
    for (const workload of [
      ...placeable.filter((item) => !bindsVolumes(item)),
      ...placeable.filter(bindsVolumes).slice(0, 1),
    ]) {
      verdicts[workload.metadata.name].placed = await this.place(workload);
      await this.removeTried([workload.metadata.namespace]);
    }

    stopWatching();
    await this.clear();
    return { snapshot, workloads, verdicts };
  }

  async probe(workload) {
    const pod = podOf(workload, 0, { tried: "", [PROBE]: "" });
    const { status, body } = await this.plane.api("POST", collectionOf(pod), pod);
    if (status >= 300) return { refused: body.message };
    const { uid } = body.metadata;
    const { message } = await this.until(() => refusalOf(this.pods.get(uid)));
    const nodes = this.extender.feasible.get(uid);
    if (nodes) return { nodes };
    return {
      nodes: [],
      message: /^.*?\.(?= |$)/.exec(message)?.[0] ?? message,
      preempts: this.extender.preemptible.get(uid),
    };
  }

  /** One replica after another, on the nodes that the scheduler scores best, until one is refused. */
  async place(workload) {
    for (let ordinal = 0; ordinal < workload.spec.replicas; ordinal++) {
      const uid = await this.offer(podOf(workload, ordinal, { tried: "" }));
      if (!uid) return ordinal;
      if (ordinal === 0) await this.bindSharedClaims(workload);
      // A StatefulSet's pod waits for its own volumes, and meanwhile holds its place and those volumes.
      if (workload.kind !== "StatefulSet") await this.until(() => this.pods.get(uid)?.spec.nodeName);
    }
    return workload.spec.replicas;
  }

  /**
   * The pod's uid if some node passed. A refusal is asked about again, because the scheduler takes in deletions
   * apart from new pods, and may still have counted the workload that was tried before.
   */
  async offer(pod, isSecondTry = false) {
    const { uid } = (await create(this.plane, pod)).metadata;
    await this.until(() => this.extender.feasible.has(uid) || refusalOf(this.pods.get(uid)));
    if (!this.extender.feasible.has(uid) && !isSecondTry) await sleep(100);
    if (this.extender.feasible.has(uid)) return uid;
    if (isSecondTry) return undefined;
    await call(this.plane, "DELETE", `${pathOf(pod)}?gracePeriodSeconds=0`);
    return this.offer(pod, true);
  }

  /** Stands in for the volume controller, and for a provisioner of zonal disks. */
  async bindSharedClaims(workload) {
    const { plane } = this;
    const { namespace } = workload.metadata;
    for (const name of sharedDelayedClaims(workload)) {
      const path = pathOf(object("v1", "PersistentVolumeClaim", name, { metadata: { namespace } }));
      const volume = await waitFor(`the scheduler to choose for ${name}`, async () => {
        const claim = await call(plane, "GET", path);
        const node = claim.metadata.annotations?.["volume.kubernetes.io/selected-node"];
        if (!node)
          return (await list(plane, "v1", "PersistentVolume")).find(({ spec }) => spec.claimRef?.name === name);
        const { metadata } = await call(plane, "GET", `/api/v1/nodes/${node}`);
        return create(plane, provisionedVolume(claim, metadata.labels[ZONE]));
      });
      await call(plane, "PATCH", path, {
        metadata: { annotations: BOUND },
        spec: { volumeName: volume.metadata.name },
      });
    }
  }

  async until(probe) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!probe()) await once(this.changes, "change", { signal });
    return probe();
  }

  async removeTried(namespaces) {
    await Promise.all(
      [...new Set(namespaces)].map((namespace) => removeAll(this.plane, "v1", "Pod", { namespace, labels: "tried" })),
    );
  }

  async clear() {
    await this.plane.stopScheduler();
    await Promise.all([
      ...CLUSTER_KINDS.map((kind) => removeAll(this.plane, ...kind)),
      ...NAMESPACED_KINDS.flatMap((kind) =>
        [...new Set(NAMESPACES)].map((namespace) => removeAll(this.plane, ...kind, { namespace })),
      ),
    ]);
    for (const seen of [this.pods, this.extender.feasible, this.extender.preemptible]) seen.clear();
  }
}

/** A random running pod may break its namespace's LimitRange; the cluster then does without it. */
function unlessRefusedPod({ kind }) {
  return (error) => {
    if (kind !== "Pod") throw error;
  };
}
