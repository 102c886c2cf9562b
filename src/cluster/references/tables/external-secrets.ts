import { type EdgeTable, oneOf } from "../edge.ts";

const STORE = oneOf(["SecretStore.external-secrets.io", "ClusterSecretStore.external-secrets.io"], "SecretStore");

export const externalSecrets: EdgeTable = {
  "ExternalSecret.external-secrets.io": [
    { field: "spec.secretStoreRef.name", to: STORE, blocks: "readiness", verb: "reads from" },
  ],
};
