// Mirrors pkg/scheduler/framework/plugins/nodename/node_name.go.
import { allows } from "../../pools/labels.ts";
import { NODE_NAME } from "../state/node-terms.ts";
import type { Filter } from "./filter.ts";

export const nodeName: Filter = ({ nodeName: name }, state) => {
  if (name === undefined) return undefined;
  return (nodeInfo) => {
    const range = nodeInfo.label(NODE_NAME);
    // Only one node can have a given name, so a pool may supply it once and no more.
    const isPossible = range && allows(range, name) && (!!nodeInfo.template || state.added.length === 0);
    if (isPossible && (range.values?.includes(name) ?? state.inventory.isUnconstrained)) return undefined;
    return { kind: "nodeName", reasons: ["node(s) didn't match the requested node name"], unknown: isPossible };
  };
};
