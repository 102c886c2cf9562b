// The running total of one ResourceQuota.
import type { Cluster } from "../../cluster/cluster.ts";
import type { Pod } from "../../kube/api.ts";
import { formatAmount } from "../../kube/quantity.ts";
import { addAmounts, type Amounts, amountsOf } from "../../kube/requests.ts";
import type { Resource } from "../../kube/resource.ts";
import { objectUsage, podUsage, type Quota } from "./usage.ts";

export interface Excess {
  readonly name: string;
  readonly wanted: number;
  readonly used: number;
  readonly hard: number;
}

const holdsQuota = ({ body }: Resource<Pod>): boolean =>
  body.status?.phase !== "Succeeded" && body.status?.phase !== "Failed";

export class Ledger {
  readonly hard: Amounts;
  private readonly used: Map<string, number>;

  constructor(
    cluster: Cluster,
    readonly quota: Quota,
  ) {
    this.hard = amountsOf(quota.body.spec?.hard);
    const recorded = amountsOf(quota.body.status?.used);
    const isRecorded = [...this.hard.keys()].every((name) => recorded.has(name));
    this.used = isRecorded ? recorded : new Map([...countedUsage(cluster, quota), ...recorded]);
  }

  charge(amounts: Amounts, times = 1): void {
    addAmounts(this.used, amounts, times);
  }

  release(amounts: Amounts): void {
    for (const [name, amount] of amounts) this.used.set(name, Math.max(0, (this.used.get(name) ?? 0) - amount));
  }

  /** What would not fit if `amounts` were charged. */
  excessOf(amounts: Amounts): Excess[] {
    return [...this.hard].flatMap(([name, hard]) => {
      const [wanted = 0, used = 0] = [amounts.get(name), this.used.get(name)];
      return wanted > 0 && used + wanted > hard ? { name, wanted, used, hard } : [];
    });
  }

  /** How many times `amounts` fits. */
  roomFor(amounts: Amounts): number {
    const each = [...this.hard].map(([name, hard]) => {
      const amount = amounts.get(name);
      return amount ? Math.floor((hard - (this.used.get(name) ?? 0)) / amount) : Infinity;
    });
    return Math.max(0, Math.min(...each));
  }
}

/** For a quota that is new, or has new entries, so that the cluster has not added up its usage. */
function countedUsage(cluster: Cluster, quota: Quota): Amounts {
  const total = new Map<string, number>();
  const objects = cluster.snapshot?.objects;
  if (!objects) return total;
  for (const type of objects.types()) {
    for (const resource of objects.inNamespace(type, quota.namespace))
      addAmounts(total, objectUsage(cluster, quota, resource));
  }
  for (const pod of objects.inNamespace("Pod", quota.namespace).filter(holdsQuota))
    addAmounts(total, podUsage(cluster, quota, pod.body.spec ?? {}));
  return total;
}

export function describeExcess({ name, wanted, used, hard }: Excess): string {
  const show = (amount: number): string => formatAmount(name, amount);
  return `${name}: needs ${show(wanted)}, and ${show(Math.max(0, hard - used))} of ${show(hard)} is left`;
}
