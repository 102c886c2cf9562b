import type { Ingress, IngressBackend, NetworkPolicy, NetworkPolicyPeer, NetworkPolicyPort, Service, ServiceSpec } from "../../../kube/api.ts";
import { CIDR, DNS_LABEL, DNS_SUBDOMAIN, type Format, IP_ADDRESS, isIpAddress, PORT_NAME, SERVICE_NAME } from "./formats.ts";
import { checkLabels, checkSelector } from "./metadata.ts";
import { checkPort, PROTOCOLS } from "./probes.ts";
import { requireDistinct, setAmong, type Site } from "./site.ts";

export function checkService(service: Site<Service>): void {
  const spec = service.get("spec");
  const [type, address] = [spec.get("type"), spec.get("clusterIP")];
  type.oneOf(["ClusterIP", "ExternalName", "LoadBalancer", "NodePort"]);
  spec.get("sessionAffinity").oneOf(["ClientIP", "None"]);
  spec.get("internalTrafficPolicy").oneOf(["Cluster", "Local"]);
  spec.get("ipFamilyPolicy").oneOf(["PreferDualStack", "RequireDualStack", "SingleStack"]);
  checkLabels(spec.get("selector"));
  const isHeadless = (address.value ?? spec.value?.clusterIPs?.[0]) === "None";
  const as = spec.named("clusterIPs").named(0);
  if (!isHeadless) address.matches(IP_ADDRESS, { as });
  else if (type.value === "NodePort" || type.value === "LoadBalancer") {
    address.invalid(`may not be set to 'None' for ${type.value} services`, { as, help: "remove clusterIP, or use type ClusterIP" });
  }
  if (type.value === "ExternalName") {
    spec.get("externalName").require().matches({ ...DNS_SUBDOMAIN, refusal: (text) => DNS_SUBDOMAIN.refusal(text.replace(/\.$/, "")) });
  } else if (!isHeadless) spec.get("ports").require("", { reads: [type, address], help: "add a port, or make it headless with clusterIP: None" });
  for (const ip of spec.get("externalIPs").items()) ip.matches(IP_ADDRESS);
  checkServicePorts(spec);
  checkExposure(spec);
}

function checkServicePorts(spec: Site<ServiceSpec>): void {
  const ports = spec.get("ports").items();
  const seen = new Set<string>();
  requireDistinct(ports.map((port) => port.get("name")), "ports");
  for (const port of ports) {
    const [name, number, nodePort] = [port.get("name"), port.get("port"), port.get("nodePort")];
    if (ports.length > 1) name.require("", { says: "has several ports, and one has no name", help: `name it:\nname: port-${number.value ?? 1}` });
    name.matches(DNS_LABEL);
    checkPort(number);
    if (port.value?.targetPort) checkPort(port.get("targetPort"));
    const protocol = port.get("protocol");
    protocol.oneOf(PROTOCOLS);
    for (const site of [number, nodePort].filter(({ value }) => value)) {
      const key = [site.key, site.value, protocol.value ?? "TCP"].join();
      const wording = { reads: [protocol], says: `lists ${site.key} ${site.value ?? ""} twice`, help: "change or remove one of the two" };
      if (seen.has(key)) site.report("Duplicate value", "", site === number ? { ...wording, as: port, quotes: port.value } : wording);
      seen.add(key);
    }
    if (!nodePort.value) continue;
    if ((spec.value?.type ?? "ClusterIP") === "ClusterIP") {
      nodePort.forbid("may not be used when `type` is 'ClusterIP'", { reads: [spec.get("type")], help: "remove nodePort, or use type NodePort" });
    } else if (nodePort.value < 30000 || nodePort.value > 32767) {
      nodePort.invalid("provided port is not in the valid range", {
        isNewOnly: true,
        isLikely: nodePort.value > 0 && nodePort.value <= 65535,
        says: `asks for nodePort ${nodePort.value}, which is refused unless the cluster has widened the range 30000-32767`,
        help: "use a port from 30000 to 32767, or leave it out to get a free one",
      });
    }
  }
}

function checkExposure(spec: Site<ServiceSpec>): void {
  const [type, policy] = [spec.get("type"), spec.get("externalTrafficPolicy")];
  const reads = [type, spec.get("externalIPs")];
  if (type.value === "LoadBalancer" || type.value === "NodePort" || spec.get("externalIPs").isSet) policy.oneOf(["Cluster", "Local"]);
  else if (policy.isSet) policy.invalid("may only be set for externally-accessible services", { reads, help: "remove it, or use type NodePort or LoadBalancer" });
  const ranges = spec.get("loadBalancerSourceRanges");
  if (type.value === "LoadBalancer") {
    for (const range of ranges.items()) range.matches({ ...CIDR, refusal: (text) => CIDR.refusal(text.trim()) }, { as: spec.named("LoadBalancerSourceRanges").named(range.key) });
    return;
  }
  const detail = "may only be used when `type` is 'LoadBalancer'";
  ranges.forbid(detail, { reads, as: spec.named("LoadBalancerSourceRanges") });
  for (const field of setAmong(spec, ["loadBalancerClass", "allocateLoadBalancerNodePorts"])) field.forbid(detail, { reads });
}

const HOST: Format = {
  rule: 'a lower-case host name, with no scheme, port or path, that may start with "*."',
  refusal(text) {
    if (!text.includes("*")) return DNS_SUBDOMAIN.refusal(text);
    return text.startsWith("*.") && !DNS_SUBDOMAIN.refusal(text.slice(2)) ? undefined : "a wildcard DNS-1123 subdomain must start with '*.'";
  },
  repair: (text) => text.toLowerCase().replace(/^\w+:\/\//, "").replace(/[:/].*/, ""),
};

export function checkIngress(ingress: Site<Ingress>): void {
  const spec = ingress.get("spec");
  const [rules, fallback] = [spec.get("rules"), spec.get("defaultBackend")];
  if (!rules.isSet && !fallback.isSet) spec.invalid("either `defaultBackend` or `rules` must be specified", { says: "has no rules and no defaultBackend", help: "add a rule" });
  if (fallback.isSet) checkBackend(fallback);
  spec.get("ingressClassName").matches(DNS_SUBDOMAIN);
  for (const tls of spec.get("tls").items()) {
    for (const host of tls.get("hosts").items()) host.matches(HOST);
    tls.get("secretName").matches(DNS_SUBDOMAIN, { isNewOnly: true });
  }
  for (const rule of rules.items()) {
    const host = rule.get("host");
    if (isIpAddress(host.value ?? "")) host.invalid("must be a DNS name, not an IP address", { help: "remove host to match any" });
    else host.matches(HOST);
    if (!rule.value?.http) continue;
    for (const route of rule.get("http").get("paths").require().items()) {
      const [type, path] = [route.get("pathType"), route.get("path")];
      type.require("pathType must be specified", { help: "say how the path matches:\npathType: Prefix" }).oneOf(["Exact", "ImplementationSpecific", "Prefix"]);
      if (!path.value?.startsWith("/") && (path.isSet || type.value === "Exact" || type.value === "Prefix")) {
        path.invalid("must be an absolute path", { quotes: path.value ?? "", help: `start it with "/":\npath: /${path.value ?? ""}` });
      }
      checkBackend(route.get("backend"));
    }
  }
}

function checkBackend(backend: Site<IngressBackend>): void {
  const service = backend.get("service");
  if (!service.isSet) {
    if (!backend.value?.resource) backend.invalid("resource or service backend is required", { quotes: "", says: "has a backend with no service", help: "name one:\nservice:\n  name: web\n  port:\n    number: 80" });
    return;
  }
  service.get("name").require().matches(SERVICE_NAME, { until: 35 });
  const port = service.get("port");
  const { name, number } = port.value ?? {};
  if (name && number) port.invalid("cannot set both port name & port number", { as: backend, quotes: "", help: "keep one of them" });
  else if (name) port.get("name").matches(PORT_NAME);
  else if (number) checkPort(port.get("number"));
  else port.report("Required value", "port name or number is required", { as: backend, says: "has a backend with no port", help: "add one:\nport:\n  number: 80" });
}

export function checkNetworkPolicy(policy: Site<NetworkPolicy>): void {
  const spec = policy.get("spec");
  checkSelector(spec.get("podSelector"));
  for (const type of spec.get("policyTypes").items()) type.oneOf(["Ingress", "Egress"]);
  for (const rule of spec.get("ingress").items()) checkTraffic(rule.get("ports"), rule.get("from"));
  for (const rule of spec.get("egress").items()) checkTraffic(rule.get("ports"), rule.get("to"));
}

function checkTraffic(ports: Site<readonly NetworkPolicyPort[]>, peers: Site<readonly NetworkPolicyPeer[]>): void {
  for (const port of ports.items()) {
    port.get("protocol").oneOf(["TCP", "UDP", "SCTP"]);
    if (port.value?.port !== undefined) checkPort(port.get("port"));
  }
  for (const peer of peers.items()) {
    checkSelector(peer.get("podSelector"));
    checkSelector(peer.get("namespaceSelector"));
    const [block, given] = [peer.get("ipBlock"), setAmong(peer, ["podSelector", "namespaceSelector", "ipBlock"]).length];
    if (given === 0) peer.report("Required value", "must specify a peer", { says: "has an empty peer", help: `remove ${peers.key} to allow every peer` });
    if (!block.isSet) continue;
    if (given > 1) block.forbid("may not specify both ipBlock and another peer", { as: peer, help: 'start a new entry: put "- " before ipBlock' });
    for (const range of [block.get("cidr").require(), ...block.get("except").items()]) range.matches(CIDR);
  }
}
