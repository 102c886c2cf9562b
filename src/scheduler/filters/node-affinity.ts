// Mirrors pkg/scheduler/framework/plugins/nodeaffinity/node_affinity.go.
import { isUnknown } from "../../kube/unknown.ts";
import { matchesTerms, NODE_NAME } from "../state/node-terms.ts";
import type { Filter, Rejection } from "./filter.ts";

const MISMATCH: Rejection = { kind: "labels", reasons: ["node(s) didn't match Pod's node affinity/selector"] };
const UNDECIDED: Rejection = { ...MISMATCH, unknown: true };
const NOT_NAMED: Rejection = { kind: "labels", reasons: ["node(s) didn't satisfy plugin(s) [NodeAffinity]"] };
const CONFLICT: Rejection = { kind: "labels", reasons: ["pod affinity terms conflict"], everywhere: true };

export const nodeAffinity: Filter = ({ nodeTerms }) => {
  if (nodeTerms.some((term) => term.length === 0)) return undefined;
  return (nodeInfo) => {
    const matches = matchesTerms(nodeInfo, nodeTerms);
    return matches === "yes" ? undefined : matches === "no" ? MISMATCH : UNDECIDED;
  };
};

/** When every term names nodes, the scheduler drops the others before any filter. */
export const namedNodes: Filter = ({ nodeTerms }) => {
  const names = new Set<string>();
  for (const term of nodeTerms) {
    const lists = term.flat().filter(({ key, operator }) => key === NODE_NAME && operator === "In");
    if (!lists[0] || lists.some(({ values }) => values.some(isUnknown))) return undefined;
    for (const name of lists[0].values) if (lists.every(({ values }) => values.includes(name))) names.add(name);
  }
  return ({ node }) => (names.size === 0 ? CONFLICT : node && !names.has(node.name) ? NOT_NAMED : undefined);
};
