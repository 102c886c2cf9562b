// The fleet with pods on it. A world is a thin layer of changes over another, so trying something out is cheap.
import type { Cluster } from "../cluster/cluster.ts";
import { addAmounts, type Amounts } from "../kube/requests.ts";
import type { Fleet } from "./fleet.ts";
import { type Host, isOffer } from "./host.ts";
import { type PodTerm, selectsPeer } from "./pod-terms.ts";
import type { Pod } from "./pod.ts";
import { ResidentSet } from "./resident-set.ts";
import { BY_HOST, BY_LABEL, BY_NAMESPACE, type Index, neededLabels } from "./residents.ts";
import type { Resident, Residents } from "./residents.ts";
import { RUNNING_PODS } from "./running-pods.ts";
import type { Volume } from "./supply.ts";

export class World implements Residents {
  readonly cluster: Cluster;
  private readonly placed = new ResidentSet();
  private readonly evicted = new Set<Resident>();
  /** Of the hosts on which this layer changes anything. */
  private readonly usages = new Map<string, Map<string, number>>();
  private readonly addedByName: Map<string, Host>;

  private constructor(
    readonly fleet: Fleet,
    private readonly below: Residents,
    added: Iterable<[string, Host]> = [],
  ) {
    this.cluster = fleet.cluster;
    this.addedByName = new Map(added);
  }

  /** With the snapshot's pods on it. */
  static of(fleet: Fleet): World {
    const running = fleet.isBlind ? undefined : fleet.cluster.snapshot?.objects.view(RUNNING_PODS).residents;
    return new World(fleet, running ?? new ResidentSet());
  }

  /** This world must not change while the fork is in use. */
  fork(evicting: Iterable<Resident> = []): World {
    const fork = new World(this.fleet, this, this.addedByName);
    for (const resident of evicting) fork.evict(resident);
    return fork;
  }

  /** A fork in which these evicted pods are back. */
  keeping(residents: Iterable<Resident>): World {
    const fork = this.fork();
    for (const resident of residents) fork.admit(resident);
    return fork;
  }

  /** The nodes that pools have added for the pods placed so far. */
  get added(): Host[] {
    return [...this.addedByName.values()];
  }

  /** Undefined for a pod whose node is gone. */
  hostOf({ host }: Resident): Host | undefined {
    return this.fleet.node(host) ?? this.addedByName.get(host);
  }

  find(index: Index, key: string): Resident[] {
    const found: Resident[] = [];
    this.collect(index, key, found);
    return found;
  }

  collect(index: Index, key: string, found: Resident[]): void {
    if (this.evicted.size === 0) this.below.collect(index, key, found);
    else {
      const below: Resident[] = [];
      this.below.collect(index, key, below);
      for (const resident of below) if (!this.evicted.has(resident)) found.push(resident);
    }
    this.placed.collect(index, key, found);
  }

  has(resident: Resident): boolean {
    return this.placed.has(resident) || (!this.evicted.has(resident) && this.below.has(resident));
  }

  estimate(index: Index, key: string): number {
    return this.below.estimate(index, key) + this.placed.estimate(index, key);
  }

  usage(host: string): Amounts {
    return this.usages.get(host) ?? this.below.usage(host);
  }

  on(host: Host): Resident[] {
    return this.find(BY_HOST, host.name);
  }

  selectedBy(term: PodTerm): Resident[] {
    if (!term.selector) return [];
    const lists = neededLabels(term);
    const costOf = (keys: readonly string[]): number =>
      keys.reduce((sum, key) => sum + this.estimate(BY_LABEL, key), 0);
    const rarest = lists.length > 1 ? lists.reduce((a, b) => (costOf(b) < costOf(a) ? b : a)) : lists[0];
    const keys = rarest ?? (term.namespaceSelector ? [""] : new Set(term.namespaces));
    const selected: Resident[] = [];
    for (const key of keys) {
      for (const resident of this.find(rarest ? BY_LABEL : BY_NAMESPACE, key)) {
        if (selectsPeer(this.cluster, term, resident) === "yes") selected.push(resident);
      }
    }
    return selected;
  }

  /** On an offer, this adds a node. */
  place(pod: Pod, where: Host, volumes?: ReadonlyMap<string, Volume>): Resident {
    const host = isOffer(where) ? this.addNode(where) : where;
    const { namespace, name, labels, spec, requests, antiAffinity } = pod;
    const claimKeys = pod.claims.map(({ key }) => key);
    const resident = {
      namespace,
      name,
      labels,
      spec,
      requests,
      antiAffinity,
      claimKeys,
      pod,
      volumes,
      host: host.name,
    };
    this.admit(resident);
    return resident;
  }

  private admit(resident: Resident): void {
    this.count(resident, 1);
    this.placed.add(resident);
  }

  /** A node that was added goes with its last pod. */
  evict(resident: Resident): void {
    if (!this.has(resident)) return;
    this.count(resident, -1);
    if (!this.placed.delete(resident)) this.evicted.add(resident);
    if (!this.usage(resident.host).get("pods")) this.addedByName.delete(resident.host);
  }

  private addNode(offer: Host): Host {
    let serial = this.addedByName.size;
    while (this.addedByName.has(`${offer.name} #${serial}`)) serial++;
    const host = { ...offer, offer, name: `${offer.name} #${serial}` };
    this.addedByName.set(host.name, host);
    return host;
  }

  private count({ host, requests }: Resident, sign: number): void {
    this.usages.set(host, addAmounts(this.usages.get(host) ?? new Map(this.below.usage(host)), requests, sign));
  }
}
