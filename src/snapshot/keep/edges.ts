// The part of the keep-list that comes from the graph of references.
import { type Edge, edgesOf } from "../../cluster/references/index.ts";
import type { ResourceType } from "../../kube/identity.ts";
import { isList, textAt, valueAt } from "../../util/json.ts";
import { entries, fields, omitted, type Shape, union, unlessEmpty } from "./shape.ts";

/** What says, beside a name, which object is meant. */
const QUALIFIERS = "apiVersion apiGroup group kind optional";

function shapeOf({ field, namespaceField = "" }: Edge): Shape {
  const steps = field.split(".").filter((step) => step !== "*");
  const holder = fields(`${steps.pop() ?? ""} ${namespaceField} ${steps.length > 0 ? QUALIFIERS : ""}`);
  return steps.reduceRight(
    (inner, step) => (step === "**" ? atAnyDepth(inner) : unlessEmpty(fields("", { [step]: inner }))),
    unlessEmpty(holder),
  );
}

/** Of each object below that has a name: what `holder` keeps, and whether it selects a key. */
function atAnyDepth(holder: Shape): Shape {
  const selector = union([holder, fields("type", { key: omitted })]);
  const deeper = unlessEmpty(entries(() => keep));
  function keep(value: unknown): unknown {
    if (isList(value)) return value.some((item) => keep(item)) ? value.map((item) => keep(item) ?? {}) : undefined;
    return valueAt(value, "key") !== undefined && !textAt(value, "name")
      ? undefined
      : (textAt(value, "name") ? selector : deeper)(value);
  }
  return keep;
}

/** Adds the fields by which an object of this type names what it waits for. */
export function withEdges(type: ResourceType, shape: Shape): Shape {
  const edges = edgesOf(type).filter(({ blocks }) => blocks === "readiness" || blocks === "access");
  return edges.length === 0 ? shape : union([shape, ...edges.map(shapeOf)]);
}
