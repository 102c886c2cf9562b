import type { Node, Taint, Toleration } from "../kube/api.ts";
import type { Field, Resource } from "../kube/resource.ts";
import type { Answer } from "../kube/unknown.ts";
import type { Workload } from "../kube/workload.ts";

/** The values that one label may have on a pool's nodes. A node is a pool whose every label has one value. */
export interface LabelRange {
  /** A node has one of these, and the pool can make a node with any of them. Undefined: see `open`. */
  readonly values?: readonly string[];
  /**
   * With no `values`: "chosen" if the pool gives a node whatever value the pod asks for, "unknown" if nodes have
   * some value that cannot be told from the input.
   */
  readonly open?: "chosen" | "unknown";
  /** Limits on an open value. */
  readonly except?: readonly string[];
  readonly above?: number;
  readonly below?: number;
  /** An unknown label that a node may also lack. */
  readonly mayBeAbsent?: boolean;
  /** Where the pool declares it. */
  readonly at?: Field;
}

/** Labels that are tied to each other and to a size: an instance type, or a zone with its CSI keys. */
export interface Variant {
  readonly name: string;
  /** These replace the pool's own ranges for the same keys. */
  readonly labels: ReadonlyMap<string, LabelRange>;
  /** For one node, before DaemonSets, as `amountOf` counts. Undefined: the size is unknown. */
  readonly size?: Size;
}

export interface Size {
  readonly amounts: ReadonlyMap<string, number>;
  /** The amounts are the machine's nominal size: more never fits, and nearly as much may not. */
  readonly isUpperBound: boolean;
  /** Whether a node has none of a resource that `amounts` leaves out; otherwise that resource is not checked. */
  lacks(resource: string): boolean;
  readonly at?: Field;
}

export interface PoolTaint extends Taint {
  /** Absent if the platform adds it. */
  readonly at?: Field;
}

export interface Admission {
  readonly answer: Answer;
  /** Why not, or why it cannot be told. */
  readonly reason: string;
}

/** The nodes that a declaration can give: one for each machine in each zone. */
export interface NodePool {
  readonly name: string;
  /** For people: "config", "Karpenter", "eksctl"... */
  readonly format: string;
  readonly at: Field;
  /** Set if it may give nodes of which nothing can be told: why. Nothing else is then to be relied on. */
  readonly notUnderstood?: string;
  /** The range of a label; undefined if nodes never have it. */
  label(key: string): LabelRange | undefined;
  /** The keys that it declares or its platform adds, for `explain` and for near misses. */
  readonly labelKeys: readonly string[];
  /** Never empty. */
  readonly machines: readonly Variant[];
  /** Never empty: one variant with no labels where the zones are not listed. */
  readonly zones: readonly Variant[];
  /** Those that a pod must tolerate; startup taints are left out. */
  readonly taints: readonly PoolTaint[];
  /** It may have further taints that could not be read. */
  readonly taintsUnknown?: boolean;
  /** Existing nodes included. Infinity if it is unbounded or unknown. */
  readonly maxNodes: number;
  /** A cap on the pool's total resources, as `amountOf` counts. */
  readonly limits?: ReadonlyMap<string, number>;
  /** Meant only for the workloads that select it. */
  readonly dedicated?: boolean;
  /** Other nodes must exist for it to work at all, as for Karpenter. */
  readonly needsOtherNodes?: boolean;
  /** Whether an existing node is one of this pool's. */
  owns(node: Resource<Node>): boolean;
  /** A condition beyond labels, taints and size, such as a Fargate profile's selectors. */
  admits?(workload: Workload): Admission;
  /** What the platform adds to a pod by itself, such as GKE's for GPUs and Arm. */
  addedTolerations?(workload: Workload): readonly Toleration[];
}
