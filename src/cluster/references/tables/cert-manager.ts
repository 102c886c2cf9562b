import { textAt } from "../../../util/json.ts";
import type { EdgeTable } from "../edge.ts";

// An Issuer's Secrets are beside it. A ClusterIssuer's are in a namespace that a flag of cert-manager sets.
export const certManager: EdgeTable = {
  "Issuer.cert-manager.io": [
    {
      field: "spec.ca.secretName",
      to: "Secret",
      blocks: "access",
      verb: "signs with",
      effect: "it issues no certificate",
      isOftenExternal: true,
    },
  ],
  "Certificate.cert-manager.io": [
    {
      field: "spec.issuerRef.name",
      to: ({ holder }) => `${textAt(holder, "kind") ?? "Issuer"}.${textAt(holder, "group") ?? "cert-manager.io"}`,
      blocks: "readiness",
      verb: "is issued by",
      effect: "cert-manager never writes its Secret",
      isOftenExternal: true,
    },
  ],
};
