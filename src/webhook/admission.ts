// One review to its verdict: the linter's rules on a cluster of one object, and which findings may deny it.
import { POOL_KINDS } from "../snapshot/keep/pools.ts";
import { Cluster } from "../cluster/cluster.ts";
import { appliedWorkloads } from "../cluster/workloads.ts";
import { checkCluster, type Detection } from "../findings/check.ts";
import { unsuppressed } from "../findings/suppress/match.ts";
import { typeOf } from "../kube/identity.ts";
import { type JsonObject, textAt } from "../util/json.ts";
import { fixedOrigin } from "../kube/origin.ts";
import { createResource, type Resource } from "../kube/resource.ts";
import { WORKLOAD_KINDS } from "../kube/workload.ts";
import type { Settings } from "../model/settings.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { RULES } from "../rules/index.ts";
import { isPermanentlyUnschedulable } from "../scheduler/index.ts";
import type { Review, Verdict } from "./review.ts";
import { denialOf, warningOf, warningsOf } from "./wording.ts";

export interface Policy {
  readonly mode: "warn" | "enforce";
  readonly settings: Settings;
  /** Where the webhook itself runs: it must never stand in the way of its own repair. */
  readonly ownNamespace?: string;
}

export interface Judgement extends Verdict {
  readonly detections: readonly Detection[];
}

/** The API server has passed the object on these counts before it calls a webhook, or they are about files. */
const SETTLED = new Set([
  "parse-error",
  "duplicate-key",
  "duplicate-resource",
  "invalid-manifest",
  "unknown-field",
  "removed-api",
  "missing-namespace",
  "missing-crd",
  "apply-order",
  "stale-config",
  "unused-suppression",
]);
const ADMISSION_RULES = RULES.filter(({ id }) => !SETTLED.has(id));

/** Errors that no new node, free room or later object mends: a person has to edit the workload or a policy. */
const PERMANENT = new Set(["container-config", "limit-range", "pod-security"]);
const NODE_SOURCES = ["Node", ...POOL_KINDS.map(([type]) => type)];

const ORIGIN = fixedOrigin({ file: "request", line: 1, column: 1 });
const SKIPPED: Judgement = { outcome: "skipped", warnings: [], detections: [] };

/** `snapshot` is undefined while the view of the cluster is not synced. */
export function judge(review: Review, snapshot: Snapshot | undefined, policy: Policy): Judgement {
  // A field that is unknown here is one of a newer API server, which has accepted it.
  const resourceOf = (object: JsonObject): Resource => ({
    ...createResource(object, { origin: ORIGIN, source: "manifest", namespace: review.namespace }),
    problems: [],
  });
  const examine = (resource: Resource): Detection[] => {
    const root = { name: "request", applier: "none" as const, sequence: 0, declarations: [], problems: [] };
    const cluster = new Cluster({ roots: [{ ...root, resources: [resource] }], settings: policy.settings, snapshot });
    // A rule may also speak of the cluster's own objects, which are not this author's to mend.
    return unsuppressed(checkCluster(cluster, ADMISSION_RULES)).filter(
      ({ problem }) => problem.at.resource?.source === "manifest",
    );
  };

  const resource = review.object && resourceOf(review.object);
  if (!resource || needsNoReview(resource, review)) return SKIPPED;
  if (!snapshot) {
    const warnings = [warningOf("admitted unchecked, because the webhook's view of the cluster is not synced")];
    return { outcome: "unsynced", warnings, detections: [] };
  }
  const detections = examine(resource);
  let denied = mayDeny(resource, policy) ? detections.filter(cannotHeal) : [];
  if (denied.length > 0 && review.oldObject) {
    const before = examine(resourceOf(review.oldObject)).filter((old) => cannotHeal(old) || fitsNowhere(old));
    denied = denied.filter((detection) => !before.some((old) => isSameFault(old, detection)));
  }
  const warnings = warningsOf(detections.filter((detection) => !denied.includes(detection)));
  if (denied.length > 0) return { outcome: "denied", warnings, denial: denialOf(denied), detections };
  return { outcome: warnings.length > 0 ? "warned" : "admitted", warnings, detections };
}

function needsNoReview(resource: Resource, { oldObject }: Review): boolean {
  if (resource.type === "Secret" || resource.body.metadata?.deletionTimestamp) return true;
  if (resource.type === "Pod" && textAt(oldObject, "spec", "nodeName")) return true;
  // What a workload makes was judged with that workload. A Node owns the mirror of a pod that already runs.
  const owner = controllerOf(resource);
  return owner !== undefined && (WORKLOAD_KINDS.includes(owner) || owner === "Node");
}

function controllerOf({ body }: Resource): string | undefined {
  const owner = body.metadata?.ownerReferences?.find(({ controller }) => controller);
  return owner && typeOf(owner.apiVersion ?? "", owner.kind ?? "");
}

function mayDeny(resource: Resource, { mode, ownNamespace }: Policy): boolean {
  const { namespace = "" } = resource;
  const isSystem = namespace.startsWith("kube-") || namespace === ownNamespace;
  // An operator would retry for ever, with nobody to read the reason; a Pending pod at least shows.
  return mode === "enforce" && !isSystem && controllerOf(resource) === undefined;
}

function cannotHeal(detection: Detection): boolean {
  return detection.severity === "error" && (PERMANENT.has(detection.rule) || fitsNowhere(detection));
}

/** Also where that is only a warning, because the pods still run on a node that has since lost its label. */
function fitsNowhere({ rule, cluster }: Detection): boolean {
  if (rule !== "unschedulable" || NODE_SOURCES.some((type) => cluster.snapshot?.unlisted.has(type))) return false;
  return appliedWorkloads(cluster).some((workload) => !workload.idle && isPermanentlyUnschedulable(cluster, workload));
}

/** Pods that fitted nowhere and now fit nowhere for another reason are no worse off. */
function isSameFault(a: Detection, b: Detection): boolean {
  return a.rule === b.rule && (a.rule === "unschedulable" || a.problem.key === b.problem.key);
}
