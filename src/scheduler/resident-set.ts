import { getOrCreate } from "../util/collections.ts";
import type { Amounts } from "../kube/requests.ts";
import { BY_HOST, type Index, type Resident, type Residents, totalOf } from "./residents.ts";

/** An array is far cheaper to build, so a list becomes a set only when something is taken out of it. */
type Members = Resident[] | Set<Resident>;
type Lists = Map<string, Members>;

const NOBODY: Members = [];

const asSet = (members: Members): Set<Resident> => (Array.isArray(members) ? new Set(members) : members);
const sizeOf = (members: Members): number => (Array.isArray(members) ? members.length : members.size);

function include(members: Members, resident: Resident): void {
  if (!Array.isArray(members)) members.add(resident);
  // An index may give a key twice.
  else if (members[members.length - 1] !== resident) members.push(resident);
}

function enter(lists: Lists, index: Index, resident: Resident): void {
  for (const key of index(resident)) {
    const members = lists.get(key);
    if (members) include(members, resident);
    else lists.set(key, [resident]);
  }
}

function leave(lists: Lists, index: Index, resident: Resident): void {
  for (const key of index(resident)) {
    const members = asSet(lists.get(key) ?? NOBODY);
    members.delete(resident);
    if (members.size > 0) lists.set(key, members);
    else lists.delete(key);
  }
}

/** Each index is built when it is first asked for, and kept current from then on. */
export class ResidentSet implements Residents {
  private all: Members = [];
  private indexes: Map<Index, Lists> | undefined;
  private usages: Map<string, Amounts> | undefined;

  /** For one that it does not have. */
  add(resident: Resident): void {
    include(this.all, resident);
    this.usages?.delete(resident.host);
    this.indexes?.forEach((lists, index) => enter(lists, index, resident));
  }

  delete(resident: Resident): boolean {
    if (!(this.all = asSet(this.all)).delete(resident)) return false;
    this.usages?.delete(resident.host);
    this.indexes?.forEach((lists, index) => leave(lists, index, resident));
    return true;
  }

  has(resident: Resident): boolean {
    return (this.all = asSet(this.all)).has(resident);
  }

  find(index: Index, key: string): Iterable<Resident> {
    return this.membersOf(index, key);
  }

  collect(index: Index, key: string, found: Resident[]): void {
    const members = this.membersOf(index, key);
    if (members !== NOBODY) for (const resident of members) found.push(resident);
  }

  estimate(index: Index, key: string): number {
    return sizeOf(this.membersOf(index, key));
  }

  usage(host: string): Amounts {
    const usages = (this.usages ??= new Map<string, Amounts>());
    return usages.get(host) ?? getOrCreate(usages, host, () => totalOf(this.find(BY_HOST, host)));
  }

  private membersOf(index: Index, key: string): Members {
    let lists = this.indexes?.get(index);
    if (!lists) {
      if (sizeOf(this.all) === 0) return NOBODY;
      (this.indexes ??= new Map()).set(index, (lists = new Map()));
      for (const resident of this.all) enter(lists, index, resident);
    }
    return lists.get(key) ?? NOBODY;
  }
}
