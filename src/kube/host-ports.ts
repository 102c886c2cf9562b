import type { PodSpec } from "./api.ts";
import type { Path } from "../util/json.ts";
import { memoize } from "../util/memoize.ts";
import { containersOf } from "./workload.ts";

export interface HostPort {
  readonly port: number;
  readonly protocol: string;
  /** Undefined for every address. */
  readonly address: string | undefined;
  /** Into the pod spec. */
  readonly path: Path;
}

export const hostPortsOf = memoize((spec: PodSpec): HostPort[] =>
  containersOf(spec).flatMap(({ container, role, path }) =>
    (role === "init" ? [] : (container.ports ?? [])).flatMap((entry, i) => {
      const field = !entry.hostPort && spec.hostNetwork ? "containerPort" : "hostPort";
      const port = entry[field];
      const address = entry.hostIP === "" || entry.hostIP === "0.0.0.0" ? undefined : entry.hostIP;
      return port ? [{ port, protocol: entry.protocol ?? "TCP", address, path: [...path, "ports", i, field] }] : [];
    }),
  ),
);

export function clashes(a: HostPort, b: HostPort): boolean {
  const overlap = a.address === undefined || b.address === undefined || a.address === b.address;
  return a.port === b.port && a.protocol === b.protocol && overlap;
}
