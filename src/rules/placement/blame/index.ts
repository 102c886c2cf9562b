// From the verdicts of all hosts to the one field at fault.
import { keyAt } from "../../../kube/resource.ts";
import { snippet } from "../../../kube/snippet.ts";
import { nearestSpelling } from "../../../util/wording.ts";
import { HOSTNAME } from "../../../pools/labels.ts";
import { describe, formatHolder } from "../../../scheduler/describe.ts";
import { distanceOf, nearest } from "../../../scheduler/distance.ts";
import type { Rejection } from "../../../scheduler/filters/filter.ts";
import type { Host } from "../../../scheduler/host.ts";
import type { Verdict } from "../../../scheduler/judge.ts";
import type { Pod } from "../../../scheduler/pod.ts";
import { isTransient } from "../../../scheduler/taints.ts";
import type { World } from "../../../scheduler/world.ts";
import { hostsPhrase } from "../wording.ts";
import { type Blame, type Miss, type Of, seeAlso } from "./blame.ts";
import { blameLabels, blameLostLabel } from "./labels.ts";
import { blameAffinity, blameAntiAffinity, blamePort, blameSkew, blameTopologyKey } from "./peers.ts";
import { blameResources } from "./resources.ts";
import { blameSickness, blameTaints } from "./taints.ts";
import { blameVolume } from "./volumes.ts";

interface Diagnosis extends Blame {
  readonly rejection?: Rejection;
  /** The nearest host would do if it were healthy. */
  readonly isSickness?: boolean;
  /** What else stands between the pod and the nearest host. */
  readonly further: readonly string[];
}

export function diagnose(pod: Pod, world: World, verdicts: readonly Verdict[]): Diagnosis {
  const lost = blameLostLabel({ pod, world, verdicts });
  if (lost) return { ...lost, further: [] };
  const refusing = verdicts.filter(({ rejections }) => rejections.length > 0);
  const { host, rejections = [] } = nearest(refusing, pod) ?? {};
  const [rejection, ...rest] = host ? rejections.toSorted((a, b) => weigh(b, host, pod) - weigh(a, host, pod)) : [];
  if (!host || !rejection) {
    return { at: keyAt(pod.workload.at()), label: "there is no node", help: "add a node or a pool", further: [] };
  }
  const words = describe(rejection, host, pod);
  const isAlike = ({ host: other, rejections: [only, more] }: Verdict): boolean =>
    only?.kind === rejection.kind &&
    (!more || more.unknown === true || more.kind === only.kind) &&
    describe(only, other, pod) === words;
  const alike = refusing.filter(isAlike).map((verdict) => verdict.host);
  // A cordon comes with a taint, which is no second fault.
  const isSickness = rejections.every(
    (r) => r.kind === "cordon" || (r.kind === "taints" && r.taints.every(isTransient)),
  );
  const others = rest
    .filter(({ kind, unknown }) => !unknown && kind !== rejection.kind && !isSickness)
    .map((r) => describe(r, host, pod));
  const further =
    others.length > 0 && host.node ? [`also in the way on ${hostsPhrase([host])}: ${others.join("; ")}`] : [];
  return { ...blameFor(rejection, { pod, world, host, verdicts, alike }), rejection, further, isSickness };
}

/** Of one host's faults, the heaviest is blamed. A pool's maximum matters only if the pod fits its nodes. */
function weigh(rejection: Rejection, host: Host, pod: Pod): number {
  if (rejection.everywhere) return Infinity;
  return rejection.kind === "pool" && rejection.isFull && !rejection.unknown ? 0.1 : distanceOf(rejection, host, pod);
}

function blameFor(rejection: Rejection, miss: Miss): Blame {
  const { pod } = miss;
  switch (rejection.kind) {
    case "cordon":
      return blameSickness(miss);
    case "nodeName":
      return blameNodeName(miss);
    case "taints":
      return blameTaints(rejection, miss);
    case "labels":
      return blameLabels(miss);
    case "port":
      return blamePort(rejection, miss);
    case "resources":
      return blameResources(rejection, miss);
    case "disk":
      return {
        at: pod.workload.at(...rejection.path),
        label: `${formatHolder(rejection.holder, pod)} uses this disk`,
        help: "give each pod a disk of its own, or mount it readOnly in all of them",
      };
    case "noTopologyKey":
      return blameTopologyKey(rejection, miss);
    case "skew":
      return blameSkew(rejection, miss);
    case "affinity":
      return blameAffinity(rejection, miss);
    case "antiAffinity":
    case "repelled":
      return blameAntiAffinity(rejection, miss);
    case "pool":
      return blamePool(rejection, miss);
    default:
      return blameVolume(rejection, miss);
  }
}

function blameNodeName({ pod: { workload, nodeName = "" }, world }: Miss): Blame {
  const at = workload.at("nodeName");
  const meant = nearestSpelling(
    nodeName,
    world.fleet.nodes.map(({ name }) => name),
  );
  return {
    at,
    label: `there is no node ${nodeName}`,
    help: meant
      ? `remove nodeName, or name a node that exists:\n${snippet(at, { nodeName: meant })}`
      : `remove nodeName and let the scheduler choose, by ${HOSTNAME} or another label if need be`,
  };
}

function blamePool({ why, isFull }: Of<"pool">, { pod: { workload }, host: { pool } }: Miss): Blame {
  const name = pool?.name ?? "";
  return {
    at: keyAt(workload.spec.nodeSelector ? workload.at("nodeSelector") : workload.at()),
    label: `pool ${name} would fit, but ${why}`,
    help: isFull
      ? `raise the maximum of pool ${name}, or make room on its nodes`
      : `change pool ${name}, or add one for this workload`,
    related: seeAlso(pool?.at, `pool ${name}`),
  };
}
