import { textAt } from "../../../util/json.ts";
import type { EdgeTable } from "../edge.ts";

export const certManager: EdgeTable = {
  "Certificate.cert-manager.io": [
    {
      field: "spec.issuerRef.name",
      to: ({ holder }) => `${textAt(holder, "kind") ?? "Issuer"}.${textAt(holder, "group") ?? "cert-manager.io"}`,
      blocks: "readiness",
      verb: "is issued by",
    },
  ],
};
