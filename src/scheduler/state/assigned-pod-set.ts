import { getOrCreate } from "../../util/collections.ts";
import type { Amounts } from "../../kube/requests.ts";
import { BY_NODE, type Index, type AssignedPod, type AssignedPods, totalOf } from "./assigned-pods.ts";

/** An array is far cheaper to build, so a list becomes a set only when something is taken out of it. */
type Members = AssignedPod[] | Set<AssignedPod>;
type Lists = Map<string, Members>;

const NO_MEMBERS: Members = [];

const asSet = (members: Members): Set<AssignedPod> => (Array.isArray(members) ? new Set(members) : members);
const sizeOf = (members: Members): number => (Array.isArray(members) ? members.length : members.size);

function include(members: Members, assignedPod: AssignedPod): void {
  if (!Array.isArray(members)) members.add(assignedPod);
  // An index may give a key twice.
  else if (members[members.length - 1] !== assignedPod) members.push(assignedPod);
}

function enter(lists: Lists, index: Index, assignedPod: AssignedPod): void {
  for (const key of index(assignedPod)) {
    const members = lists.get(key);
    if (members) include(members, assignedPod);
    else lists.set(key, [assignedPod]);
  }
}

function leave(lists: Lists, index: Index, assignedPod: AssignedPod): void {
  for (const key of index(assignedPod)) {
    const members = asSet(lists.get(key) ?? NO_MEMBERS);
    members.delete(assignedPod);
    if (members.size > 0) lists.set(key, members);
    else lists.delete(key);
  }
}

/** Each index is built when it is first asked for, and kept current from then on. */
export class AssignedPodSet implements AssignedPods {
  private all: Members = [];
  private indexes: Map<Index, Lists> | undefined;
  private usages: Map<string, Amounts> | undefined;

  /** The pod must not be in the set already. */
  add(assignedPod: AssignedPod): void {
    include(this.all, assignedPod);
    this.usages?.delete(assignedPod.nodeName);
    this.indexes?.forEach((lists, index) => enter(lists, index, assignedPod));
  }

  delete(assignedPod: AssignedPod): boolean {
    if (!(this.all = asSet(this.all)).delete(assignedPod)) return false;
    this.usages?.delete(assignedPod.nodeName);
    this.indexes?.forEach((lists, index) => leave(lists, index, assignedPod));
    return true;
  }

  has(assignedPod: AssignedPod): boolean {
    return (this.all = asSet(this.all)).has(assignedPod);
  }

  find(index: Index, key: string): Iterable<AssignedPod> {
    return this.membersOf(index, key);
  }

  collect(index: Index, key: string, found: AssignedPod[]): void {
    const members = this.membersOf(index, key);
    if (members !== NO_MEMBERS) for (const assignedPod of members) found.push(assignedPod);
  }

  estimate(index: Index, key: string): number {
    return sizeOf(this.membersOf(index, key));
  }

  usage(nodeName: string): Amounts {
    const usages = (this.usages ??= new Map<string, Amounts>());
    return usages.get(nodeName) ?? getOrCreate(usages, nodeName, () => totalOf(this.find(BY_NODE, nodeName)));
  }

  private membersOf(index: Index, key: string): Members {
    let lists = this.indexes?.get(index);
    if (!lists) {
      if (sizeOf(this.all) === 0) return NO_MEMBERS;
      (this.indexes ??= new Map()).set(index, (lists = new Map()));
      for (const assignedPod of this.all) enter(lists, index, assignedPod);
    }
    return lists.get(key) ?? NO_MEMBERS;
  }
}
