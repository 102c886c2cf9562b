// Mirrors pkg/scheduler/framework/plugins/nodeports/node_ports.go.
import { daemonPodsOn } from "../state/daemon-pods.ts";
import { clashes, hostPortsOf } from "../../kube/host-ports.ts";
import { withSeenPorts } from "../state/pod.ts";
import type { Filter } from "./filter.ts";

const REASONS = ["node(s) didn't have free ports for the requested pod ports"];

export const nodePorts: Filter = (pod, state) => {
  const wanted = hostPortsOf(pod.spec);
  if (wanted.length === 0) return undefined;
  return (nodeInfo) => {
    for (const holder of [...state.on(nodeInfo), ...daemonPodsOn(pod, nodeInfo, state.inventory).pods]) {
      const taken = hostPortsOf(withSeenPorts(state.cluster, holder.spec));
      const port = wanted.find((mine) => taken.some((theirs) => clashes(mine, theirs)));
      if (port) return { kind: "port", reasons: REASONS, port, holder };
    }
    return undefined;
  };
};
