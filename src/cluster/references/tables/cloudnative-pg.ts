// CloudNativePG. The fields are those of api/v1/cluster_types.go.
import type { Edge, EdgeTable } from "../edge.ts";

const CLUSTER = "Cluster.postgresql.cnpg.io";
const STOPS = { blocks: "access", effect: "the database does not start", isOftenExternal: true } as const;

const storageClass = (field: string): Edge => ({
  field: `spec.${field}.storageClass`,
  to: "StorageClass",
  verb: "asks for",
  ...STOPS,
});
const secret = (field: string, effect: string): Edge => ({
  field: `spec.${field}.name`,
  to: "Secret",
  blocks: "nothing",
  verb: "reads",
  effect,
  isOftenExternal: true,
});
const objectStore = (field: string): Edge[] =>
  ["s3Credentials", "azureCredentials", "googleCredentials", "endpointCA"].map((credentials) =>
    secret(`${field}.${credentials}.**`, "the object store cannot be reached"),
  );
const cluster: Edge = {
  field: "spec.cluster.name",
  to: CLUSTER,
  blocks: "nothing",
  verb: "belongs to",
  effect: "the operator does nothing with it",
  isOftenExternal: true,
};

export const cloudNativePg: EdgeTable = {
  [CLUSTER]: [
    ...["storage", "walStorage", "tablespaces.*.storage"].map(storageClass),
    ...["initdb", "recovery", "pg_basebackup"].map((way) => ({ ...secret(`bootstrap.${way}.secret`, ""), ...STOPS })),
    secret("superuserSecret", "the superuser's password is not set"),
    secret("managed.roles.*.passwordSecret", "the role's password is not set"),
    secret("externalClusters.*.password", "the other database cannot be reached"),
    ...objectStore("backup.barmanObjectStore"),
    ...objectStore("externalClusters.*.barmanObjectStore"),
  ],
  "ObjectStore.barmancloud.cnpg.io": objectStore("configuration"),
  ...Object.fromEntries(
    ["Backup", "ScheduledBackup", "Pooler", "Database"].map((kind) => [`${kind}.postgresql.cnpg.io`, [cluster]]),
  ),
};
