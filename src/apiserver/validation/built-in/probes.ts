// Probes, lifecycle hooks, and the ports that they and Services name.
import type { Container, LifecycleHandler, Probe } from "../../../kube/api.ts";
import { PORT_NAME } from "../formats.ts";
import { setAmong, type Site } from "../cursor.ts";

export const PROTOCOLS = ["SCTP", "TCP", "UDP"];
export const PROBES = ["livenessProbe", "readinessProbe", "startupProbe"] as const;
const TIMINGS = [
  "initialDelaySeconds",
  "timeoutSeconds",
  "periodSeconds",
  "successThreshold",
  "failureThreshold",
] as const;

/** A port given by number or by name. One that is left out counts as 0. */
export function checkPort(port: Site<string | number>): void {
  const { value = 0 } = port;
  if (typeof value === "string") {
    port.requireText(PORT_NAME);
    port.matches(
      PORT_NAME,
      /^\d+$/.test(value)
        ? { label: "in quotes, this is a port's name", help: "remove the quotes", paste: `${port.key}: ${value}` }
        : undefined,
    );
  } else if (value < 1 || value > 65535) {
    port.invalid("must be between 1 and 65535, inclusive", {
      quotes: value,
      help: `set ${port.key} to a number from 1 to 65535`,
    });
  }
}

export function checkProbes(container: Site<Container>): void {
  for (const key of PROBES) {
    const probe = container.get(key);
    if (!probe.value) continue;
    checkHandler(probe, setAmong(probe, ["exec", "httpGet", "tcpSocket", "grpc"]));
    if (probe.value.grpc) checkPort(probe.get("grpc").get("port"));
    for (const timing of TIMINGS) probe.get(timing).atLeast(0);
    const grace = probe.get("terminationGracePeriodSeconds");
    if (key === "readinessProbe") {
      if (grace.isSet) grace.invalid("must not be set for readinessProbes", { help: "remove it" });
      continue;
    }
    grace.atLeast(1, "must be greater than 0");
    const threshold = probe.get("successThreshold");
    if ((threshold.value ?? 0) > 1)
      threshold.invalid("must be 1", { help: "remove it: only a readiness probe may need more than one success" });
  }
  for (const key of ["postStart", "preStop"] as const) {
    const hook = container.get("lifecycle").get(key);
    if (hook.value) checkHandler(hook, setAmong(hook, ["exec", "httpGet", "tcpSocket", "sleep"]));
  }
}

function checkHandler(handler: Site<Probe | LifecycleHandler>, given: readonly Site<unknown>[]): void {
  const [first, ...others] = given;
  if (!first) {
    handler.report("Required value", "must specify a handler type", {
      says: `has a ${handler.key} that does nothing`,
      help: "add httpGet, tcpSocket or exec",
    });
    return;
  }
  for (const other of others) {
    other.forbid("may not specify more than 1 handler type", {
      says: `has both ${first.key} and ${other.key} in one ${handler.key}`,
      help: "keep one of them",
    });
  }
  if (first.key === "exec") handler.get("exec").get("command").require();
  if (first.key === "tcpSocket") checkPort(handler.get("tcpSocket").get("port"));
  if (first.key !== "httpGet") return;
  const request = handler.get("httpGet");
  checkPort(request.get("port"));
  request.get("scheme").oneOf(["HTTP", "HTTPS"]);
  for (const header of request.get("httpHeaders").items()) {
    const name = header.get("name");
    if (/^[-A-Za-z0-9]+$/.test(name.value ?? "")) continue;
    name.invalid("a valid HTTP header must consist of alphanumeric characters or '-'", {
      as: header.parent,
      quotes: name.value ?? "",
      help: 'name the header with letters, digits and "-"',
    });
  }
}
