import { textAt, valueAt } from "../../../util/json.ts";
import type { Edge, EdgeTable } from "../edge.ts";

const keystorePassword = (store: string): Edge => ({
  field: `spec.keystores.${store}.passwordSecretRef.name`,
  to: "Secret",
  blocks: "access",
  verb: "locks its keystore with",
  effect: "cert-manager never writes its Secret",
  key: { field: "key" },
  when: ({ from }) => valueAt(from.body, "spec", "keystores", store, "create") === true,
  isOftenExternal: true,
});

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
    keystorePassword("jks"),
    keystorePassword("pkcs12"),
  ],
};
