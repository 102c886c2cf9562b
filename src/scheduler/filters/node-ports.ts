import { daemonsBefore } from "../daemons.ts";
import { clashes, hostPortsOf } from "../ports.ts";
import type { Filter } from "./filter.ts";

const REASONS = ["node(s) didn't have free ports for the requested pod ports"];

export const nodePorts: Filter = (pod, world) => {
  const wanted = hostPortsOf(pod.spec);
  if (wanted.length === 0) return undefined;
  return (host) => {
    for (const holder of [...world.on(host), ...daemonsBefore(pod, host, world.fleet).pods]) {
      const port = wanted.find((mine) => hostPortsOf(holder.spec).some((theirs) => clashes(mine, theirs)));
      if (port) return { kind: "port", reasons: REASONS, port, holder };
    }
    return undefined;
  };
};
