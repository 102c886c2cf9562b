import type { Node, Taint, Toleration } from "../kube/api.ts";
import type { Field, Resource } from "../kube/resource.ts";
import type { Answer } from "../kube/unknown.ts";
import type { Workload } from "../kube/workload.ts";

/** The values that one label may have on a pool's nodes. A node is a pool whose every label has one value. */
export interface LabelRange {
  /**
   * A node has one of these values, and the pool can make a node with any of them. If they are not listed, see `open`.
   */
  readonly values?: readonly string[];
  /**
   * With no `values`: "chosen" if the pool gives a node whatever value the pod asks for, "unknown" if nodes have
   * some value that cannot be told from the input.
   */
  readonly open?: "chosen" | "unknown";
  /** These three narrow an open value, as the operators NotIn, Gt and Lt do. */
  readonly except?: readonly string[];
  readonly above?: number;
  readonly below?: number;
  /** A node of the pool may lack the label altogether. */
  readonly mayBeAbsent?: boolean;
  /** Where the pool declares the label. */
  readonly at?: Field;
}

/** A group of labels that go together: an instance type with its size, or a zone with its CSI keys. */
export interface Variant {
  readonly name: string;
  /** These replace the pool's own ranges for the same keys. */
  readonly labels: ReadonlyMap<string, LabelRange>;
  /** The size of one node before DaemonSets, in the units of `amountOf`. It is absent if the size is unknown. */
  readonly size?: Size;
}

export interface Size {
  readonly amounts: ReadonlyMap<string, number>;
  /** The amounts are the machine's nominal size: more never fits, and nearly as much may not. */
  readonly isUpperBound: boolean;
  /** The allocatable memory that the autoscaler expects by default, where that is less. */
  readonly estimatedMemory?: number | undefined;
  /** Whether a node has none of a resource that `amounts` leaves out; otherwise that resource is not checked. */
  lacks(resource: string): boolean;
  readonly at?: Field;
}

export interface PoolTaint extends Taint {
  /** Where the taint is declared. It is absent if the platform adds the taint. */
  readonly at?: Field;
}

export interface Admission {
  readonly answer: Answer;
  /** Why the pool refuses the workload, or why that cannot be told. */
  readonly reason: string;
}

/** The nodes that a declaration can give: one for each machine in each zone. */
export interface NodePool {
  readonly name: string;
  /** The kind of declaration as it is shown to people, such as "config", "Karpenter" or "eksctl". */
  readonly format: string;
  readonly at: Field;
  /** Why nothing can be told of the pool's nodes. When this is set, the fields below mean nothing. */
  readonly notUnderstood?: string;
  /** Returns the values that a label may have, or undefined if the pool's nodes never have it. */
  label(key: string): LabelRange | undefined;
  /** The label keys that the pool declares or its platform adds, for `explain` and for spelling suggestions. */
  readonly labelKeys: readonly string[];
  /** The machines that a node may be. There is always at least one. */
  readonly machines: readonly Variant[];
  /** The zones that a node may be in. If they are not listed, there is one variant with no labels. */
  readonly zones: readonly Variant[];
  /** The taints that a pod must tolerate. Startup taints are left out. */
  readonly taints: readonly PoolTaint[];
  /** The pool may have further taints that could not be read. */
  readonly taintsUnknown?: boolean;
  /** The most nodes that the pool can have, existing ones included. It is Infinity if unbounded or unknown. */
  readonly maxNodes: number;
  /** A cap on the pool's total resources, in the units of `amountOf`. */
  readonly limits?: ReadonlyMap<string, number>;
  /** The pool is meant only for the workloads that select it. */
  readonly dedicated?: boolean;
  /** The pool's controller runs on other nodes, as Karpenter does, so the cluster must have some. */
  readonly needsOtherNodes?: boolean;
  /** Whether an existing node is one of this pool's. */
  owns(node: Resource<Node>): boolean;
  /** Checks a condition beyond labels, taints and size, such as a Fargate profile's selectors. */
  admits?(workload: Workload): Admission;
  /** Lists the tolerations that the platform adds to a pod by itself, as GKE does for GPUs and Arm. */
  addedTolerations?(workload: Workload): readonly Toleration[];
}
