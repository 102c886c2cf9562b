// The Gateway API. The fields and their defaults are those of apis/v1/object_reference_types.go and shared_types.go.
import { typeOf } from "../../../kube/identity.ts";
import { textAt } from "../../../util/json.ts";
import type { Edge, EdgeTable } from "../edge.ts";

const GROUP = "gateway.networking.k8s.io";
export const GATEWAY = `Gateway.${GROUP}`;
export const REFERENCE_GRANT = `ReferenceGrant.${GROUP}`;

const byDefault =
  (kind: string, group = ""): Edge["to"] =>
  ({ holder }) =>
    typeOf(`${textAt(holder, "group") ?? group}/v1`, textAt(holder, "kind") ?? kind);

const route: readonly Edge[] = [
  {
    field: "spec.parentRefs.*.name",
    to: byDefault("Gateway", GROUP),
    namespaceField: "namespace",
    blocks: "nothing",
    verb: "attaches to",
    effect: "the route gets no traffic",
    isOftenExternal: true,
  },
  {
    field: "spec.rules.*.backendRefs.*.name",
    to: byDefault("Service"),
    namespaceField: "namespace",
    blocks: "nothing",
    verb: "routes to",
    effect: "requests on this route fail",
    ports: [["port"]],
    needsGrant: true,
  },
];

export const gatewayApi: EdgeTable = {
  ...Object.fromEntries(["HTTP", "GRPC", "TLS", "TCP", "UDP"].map((protocol) => [`${protocol}Route.${GROUP}`, route])),
  [GATEWAY]: [
    {
      field: "spec.gatewayClassName",
      to: `GatewayClass.${GROUP}`,
      blocks: "nothing",
      verb: "asks for",
      effect: "no controller serves it",
      isOftenExternal: true,
    },
    {
      field: "spec.listeners.*.tls.certificateRefs.*.name",
      to: byDefault("Secret"),
      namespaceField: "namespace",
      blocks: "nothing",
      verb: "takes its certificate from",
      effect: "the listener does not serve",
      isOftenExternal: true,
      needsGrant: true,
    },
  ],
};
