import { allows } from "../../pools/labels.ts";
import { NODE_NAME } from "../node-terms.ts";
import type { Filter } from "./filter.ts";

export const nodeName: Filter = ({ nodeName: name }, world) => {
  if (name === undefined) return undefined;
  return (host) => {
    const range = host.label(NODE_NAME);
    // Nothing adds a node for a pod that never waits for the scheduler, and there is only one node of a name.
    const isPossible = range && allows(range, name) && (!!host.offer || world.added.length === 0);
    if (isPossible && (range.values?.includes(name) ?? world.fleet.isBlind)) return undefined;
    return { kind: "nodeName", reasons: ["node(s) didn't match the requested node name"], unknown: isPossible };
  };
};
