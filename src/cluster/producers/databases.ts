// Operators of databases, brokers and cloud services, which write the credentials to a Secret.
import { listAt, objectAt, type Path, textAt, valueAt } from "../../util/json.ts";
import { fieldOf, type Resource } from "../../kube/resource.ts";
import { snippet } from "../../kube/snippet.ts";
import { mayEqual, unknownValue } from "../../kube/unknown.ts";
import { keysAt, namedAt, onlyIf, OWN_NAME, type Producer, suffixed, type Traits } from "./product.ts";
import { templated } from "./template.ts";

const words = (text: string): string[] => text.split(" ");

/** For a Secret that the operator leaves to the user once one of these fields names another. */
function unlessNamedAt(resource: Resource, ...paths: Path[]): Traits {
  const path = paths.find((candidate) => valueAt(resource.body, ...candidate)) ?? [];
  return onlyIf(path.length === 0, {
    reason: `does not make it, because ${path.join(".")} is set`,
    help: `use the Secret that ${path.join(".")} supplies, and define that Secret`,
    at: fieldOf(resource, ...path),
  });
}

/** Mirrors IsReplica and ShouldCreateApplicationSecret in CloudNativePG's api/v1/cluster_funcs.go. */
function unlessReplica(resource: Resource): Traits {
  const spec = valueAt(resource.body, "spec");
  const replica = valueAt(spec, "replica");
  const isReplica =
    valueAt(replica, "enabled") ??
    (replica && !mayEqual(textAt(replica, "self") ?? resource.name, textAt(replica, "primary") ?? ""));
  const isCopied = ["recovery", "pg_basebackup"].some((way) => valueAt(spec, "bootstrap", way));
  return onlyIf(isReplica !== true || !isCopied, {
    reason: "is a replica, which gets no application database and no Secret for one",
    help: "copy the primary's Secret to this namespace, and use that",
    at: fieldOf(resource, "spec", "replica"),
  });
}

const cloudNativePg: Producer = {
  makes:
    "Secrets `-app` (not for a replica), `-ca`, `-server`, `-replication`, and `-superuser` with `enableSuperuserAccess`; its Services, ServiceAccount and claims",
  types: ["Cluster.postgresql.cnpg.io"],
  products(resource) {
    const keys = words("username user password dbname host port pgpass uri jdbc-uri fqdn-uri fqdn-jdbc-uri");
    const ownSecrets = ["initdb", "recovery", "pg_basebackup"].map((way) => ["spec", "bootstrap", way, "secret"]);
    const annotations = ["spec", "inheritedMetadata", "annotations"];
    return [
      suffixed(resource, "-app", {
        keys,
        annotations,
        ...unlessReplica(resource),
        ...unlessNamedAt(resource, ...ownSecrets),
      }),
      suffixed(resource, "-superuser", {
        keys,
        annotations,
        ...unlessNamedAt(resource, ["spec", "superuserSecret"]),
        ...onlyIf(!!valueAt(resource.body, "spec", "enableSuperuserAccess"), {
          reason: "makes it only with enableSuperuserAccess: true",
          help: `use ${resource.name}-app, or add this to the Cluster's spec:\n${snippet(resource, { enableSuperuserAccess: true })}`,
        }),
      }),
      suffixed(resource, "-ca", { keys: ["ca.crt", "ca.key"], annotations }),
      ...["-server", "-replication"].map((suffix) =>
        suffixed(resource, suffix, { keys: ["tls.crt", "tls.key"], annotations }),
      ),
      ...["-rw", "-ro", "-r"].map((suffix) => suffixed(resource, suffix, { type: "Service" })),
      suffixed(resource, "", { type: "ServiceAccount" }),
      // An instance's serial number rises whenever one is replaced, so any may exist.
      suffixed(resource, `-${unknownValue("serial")}`, { type: "PersistentVolumeClaim" }),
    ];
  },
};

const zalando: Producer = {
  makes: "Secret `<user>.<name>.credentials.postgresql.acid.zalan.do` for each user",
  types: ["postgresql.acid.zalan.do"],
  products(resource) {
    const spec = valueAt(resource.body, "spec");
    const prepared = Object.entries(objectAt(spec, "preparedDatabases")).flatMap(([database, settings]) => [
      database,
      ...["data", ...keysAt(settings, "schemas")].map((schema) => `${database}_${schema}`),
    ]);
    const roles = prepared.flatMap((prefix) => ["owner", "reader", "writer"].map((role) => `${prefix}_${role}_user`));
    return ["postgres", "standby", "pooler", ...keysAt(spec, "users"), ...roles].flatMap((user) => {
      const name = `${user.replaceAll("_", "-")}.${resource.name}.credentials.postgresql.acid.zalan.do`;
      // The Secret of a user written as namespace.name may go to that namespace.
      const namespaces = [resource.namespace, ...user.split(".").slice(0, -1)];
      return namespaces.map((namespace) =>
        namedAt(resource, OWN_NAME, { name, namespace, keys: ["username", "password"] }),
      );
    });
  },
};

const KAFKA_USER_KEYS = new Map([
  ["scram-sha-512", ["password", "sasl.jaas.config"]],
  ["tls", words("ca.crt user.crt user.key user.p12 user.password")],
]);

const kafkaUser: Producer = {
  makes: "a Secret of its name, for `tls` or `scram-sha-512`",
  types: ["KafkaUser.kafka.strimzi.io"],
  products(resource) {
    const keys = KAFKA_USER_KEYS.get(textAt(resource.body, "spec", "authentication", "type") ?? "");
    return [
      namedAt(resource, OWN_NAME, {
        keys,
        annotations: ["spec", "template", "secret", "metadata", "annotations"],
        ...onlyIf(!!keys, {
          reason: "makes it only for authentication of type tls or scram-sha-512",
          help: "set the KafkaUser's spec.authentication.type to tls or scram-sha-512",
        }),
      }),
    ];
  },
};

const kafka: Producer = {
  makes: "Secrets `-cluster-ca-cert` and `-clients-ca-cert`",
  types: ["Kafka.kafka.strimzi.io"],
  products: (resource) =>
    ["cluster", "clients"].flatMap((authority) => [
      suffixed(resource, `-${authority}-ca-cert`, { keys: words("ca.crt ca.p12 ca.password") }),
      suffixed(resource, `-${authority}-ca`),
    ]),
};

const elasticsearch: Producer = {
  makes: "Secrets `-es-elastic-user` and `-es-http-certs-public`",
  types: ["Elasticsearch.elasticsearch.k8s.elastic.co"],
  products: (resource) => [
    suffixed(resource, "-es-elastic-user", { keys: ["elastic"] }),
    suffixed(resource, "-es-http-certs-public", { keys: ["tls.crt", "ca.crt"] }),
    ...words("http-certs-internal http-ca-internal transport-certs-public transport-ca-internal internal-users").map(
      (name) => suffixed(resource, `-es-${name}`),
    ),
  ],
};

const rabbitMq: Producer = {
  makes: "Secret `-default-user`, unless a secret backend supplies it",
  types: ["RabbitmqCluster.rabbitmq.com"],
  products(resource) {
    const hasPlugins = listAt(resource.body, "spec", "rabbitmq", "additionalPlugins").length > 0;
    const keys = words("username password host port provider type default_user.conf connection_string");
    const pluginPorts = words("mqtt stomp stream web-mqtt web-stomp").map((plugin) => `${plugin}-port`);
    const backends = [
      ["spec", "secretBackend", "vault", "defaultUserPath"],
      ["spec", "secretBackend", "externalSecret", "name"],
    ];
    return [
      suffixed(resource, "-default-user", {
        keys: hasPlugins ? [...keys, ...pluginPorts] : keys,
        ...unlessNamedAt(resource, ...backends),
      }),
      suffixed(resource, "-erlang-cookie"),
    ];
  },
};

const crossplane: Producer = {
  makes: "the Secret in Crossplane's `writeConnectionSecretToRef`",
  types: "custom",
  products(resource) {
    const path = ["spec", "writeConnectionSecretToRef"];
    const namespace = textAt(resource.body, ...path, "namespace") ?? resource.namespace;
    return [namedAt(resource, [...path, "name"], { namespace })];
  },
};

const BUCKET_CLAIM = { kind: "ObjectBucketClaim.objectbucket.io", name: "{metadata.name}" };

export const databases: readonly Producer[] = [
  cloudNativePg,
  zalando,
  kafkaUser,
  kafka,
  elasticsearch,
  rabbitMq,
  crossplane,
  templated({ ...BUCKET_CLAIM, creates: "Secret", keys: ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"] }),
  templated({
    ...BUCKET_CLAIM,
    creates: "ConfigMap",
    keys: words("NAME HOST PORT REGION SUBREGION").map((key) => `BUCKET_${key}`),
  }),
];
