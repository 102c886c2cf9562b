// The kinds of node that a pool can add.
import type { LabelSelector } from "../kube/api.ts";
import { requirementsOf } from "../kube/selector.ts";
import { HOSTNAME } from "../pools/labels.ts";
import type { LabelRange, NodePool } from "../pools/pool.ts";
import type { Host } from "./host.ts";
import { NODE_NAME } from "./node-terms.ts";
import { repels } from "./taints.ts";

interface OfferContext {
  /** With the existing nodes in view, a new one is known to have none of their names. */
  readonly knowsNodes: boolean;
  /** Keys whose value a node must be given before pods can be counted by it. */
  readonly topologyKeys: readonly string[];
  readonly without: readonly LabelSelector[];
}

const MOST_VALUES_PINNED = 16;

export function offersOf(pool: NodePool, id: number, { knowsNodes, topologyKeys, without }: OfferContext): Host[] {
  const taints = pool.taints.filter(repels);
  let offers = pool.machines.flatMap((machine) =>
    pool.zones.map((zone): Host => {
      const ownName = pool.label(HOSTNAME);
      const hostname = ownName?.values || !knowsNodes ? ownName : { values: ["(a new name)"] };
      const label = (key: string): LabelRange | undefined =>
        key === HOSTNAME || key === NODE_NAME
          ? hostname
          : (zone.labels.get(key) ?? machine.labels.get(key) ?? pool.label(key));
      return { name: "", pool, label, taints, size: machine.size };
    }),
  );
  const keys = [...topologyKeys, ...without.flatMap(requirementsOf).map(({ key = "" }) => key)];
  for (const key of new Set(keys)) offers = offers.flatMap((offer) => oneForEachValue(offer, key));
  for (const selector of without) offers = offers.flatMap((offer) => outside(offer, selector));
  // The space keeps these apart from the names of nodes.
  return offers.map((offer, i) => ({ ...offer, name: `offer ${id}.${i}` }));
}

function withLabel(offer: Host, key: string, range: LabelRange): Host {
  return { ...offer, label: (wanted) => (wanted === key ? range : offer.label(wanted)) };
}

function oneForEachValue(offer: Host, key: string): Host[] {
  const range = offer.label(key);
  if (!range?.values || range.values.length < 2 || range.values.length > MOST_VALUES_PINNED) return [offer];
  return range.values.map((value) => withLabel(offer, key, { ...range, values: [value] }));
}

/** What is left of an offer when the nodes that match the selector are taken away. */
function outside(offer: Host, selector: LabelSelector): Host[] {
  const ways = requirementsOf(selector).flatMap(({ key = "", operator, values = [] }): Host[] => {
    const range = offer.label(key);
    const wantsAbsence = operator === "NotIn" || operator === "DoesNotExist";
    if (!range) return wantsAbsence ? [] : [offer];
    if (operator === "Exists") return range.mayBeAbsent ? [offer] : [];
    if (operator === "DoesNotExist") return [offer];
    const left = range.values?.filter((value) => values.includes(value) === wantsAbsence);
    if (left) return left.length > 0 ? [offer] : [];
    const narrowed = wantsAbsence ? { values } : { except: [...(range.except ?? []), ...values] };
    return [withLabel(offer, key, { ...range, ...narrowed })];
  });
  return ways.includes(offer) ? [offer] : ways;
}
