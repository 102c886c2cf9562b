// The part of the keep-list that comes from the graph of references.
import { type Edge, edgesOf } from "../../cluster/references/index.ts";
import type { ResourceType } from "../../kube/identity.ts";
import { fields, type Shape, union, unlessEmpty } from "./shape.ts";

/** What says, beside a name, which object is meant. */
const QUALIFIERS = "apiVersion apiGroup group kind optional";

function shapeOf({ field, namespaceField = "" }: Edge): Shape {
  const steps = field.split(".").filter((step) => step !== "*");
  const holder = fields(`${steps.pop() ?? ""} ${namespaceField} ${steps.length > 0 ? QUALIFIERS : ""}`);
  return steps.reduceRight((inner, step) => unlessEmpty(fields("", { [step]: inner })), unlessEmpty(holder));
}

/** Adds the fields by which an object of this type names what it waits for. */
export function withEdges(type: ResourceType, shape: Shape): Shape {
  const edges = edgesOf(type).filter(({ blocks }) => blocks === "readiness");
  return edges.length === 0 ? shape : union([shape, ...edges.map(shapeOf)]);
}
