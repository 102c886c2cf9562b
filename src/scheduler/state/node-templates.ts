// Expands a pool into templates, one for each kind of node that it can add.
import type { LabelSelector } from "../../kube/api.ts";
import { requirementsOf } from "../../kube/selector.ts";
import { HOSTNAME } from "../../pools/labels.ts";
import type { LabelRange, NodePool } from "../../pools/pool.ts";
import type { NodeInfo } from "./node-info.ts";
import { NODE_NAME } from "./node-terms.ts";
import { repels } from "./taints.ts";

/** One kind of node that a pool can add, as in the cluster autoscaler's template nodes. */
export interface NodeTemplate extends NodeInfo {
  readonly pool: NodePool;
}

interface TemplateOptions {
  /** With the existing nodes in view, a new one is known to have none of their names. */
  readonly knowsNodes: boolean;
  /** Pods are counted by the values of these keys, so each value gets a template of its own. */
  readonly topologyKeys: readonly string[];
  readonly without: readonly LabelSelector[];
}

const MOST_VALUES_PINNED = 16;

export function templatesOf(
  pool: NodePool,
  id: number,
  { knowsNodes, topologyKeys, without }: TemplateOptions,
): NodeTemplate[] {
  const taints = pool.taints.filter(repels);
  let templates = pool.machines.flatMap((machine) =>
    pool.zones.map((zone): NodeTemplate => {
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
  for (const key of new Set(keys)) templates = templates.flatMap((template) => oneForEachValue(template, key));
  for (const selector of without) templates = templates.flatMap((template) => outside(template, selector));
  // No node's name has a space, so these names cannot collide with one.
  return templates.map((template, i) => ({ ...template, name: `offer ${id}.${i}` }));
}

function withLabel(template: NodeTemplate, key: string, range: LabelRange): NodeTemplate {
  return { ...template, label: (wanted) => (wanted === key ? range : template.label(wanted)) };
}

function oneForEachValue(template: NodeTemplate, key: string): NodeTemplate[] {
  const range = template.label(key);
  if (!range?.values || range.values.length < 2 || range.values.length > MOST_VALUES_PINNED) return [template];
  return range.values.map((value) => withLabel(template, key, { ...range, values: [value] }));
}

/** Narrows a template to the nodes that a `--without` selector does not take away. */
function outside(template: NodeTemplate, selector: LabelSelector): NodeTemplate[] {
  const ways = requirementsOf(selector).flatMap(({ key = "", operator, values = [] }): NodeTemplate[] => {
    const range = template.label(key);
    const wantsAbsence = operator === "NotIn" || operator === "DoesNotExist";
    if (!range) return wantsAbsence ? [] : [template];
    if (operator === "Exists") return range.mayBeAbsent ? [template] : [];
    if (operator === "DoesNotExist") return [template];
    const left = range.values?.filter((value) => values.includes(value) === wantsAbsence);
    if (left) return left.length > 0 ? [template] : [];
    const narrowed = wantsAbsence ? { values } : { except: [...(range.except ?? []), ...values] };
    return [withLabel(template, key, { ...range, ...narrowed })];
  });
  return ways.includes(template) ? [template] : ways;
}
