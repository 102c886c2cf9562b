// cert-manager, trust-manager and OpenShift's service CA.
import { type Identity, identityOf, nameOf } from "../../kube/identity.ts";
import { listAt, objectAt, textAt, valueAt } from "../../util/json.ts";
import { annotationOf, fieldOf, type Resource } from "../../kube/resource.ts";
import type { Cluster } from "../cluster.ts";
import { everyNamespace, selectedBy } from "./namespaces.ts";
import { itemsAt, namedAt, type Obstacle, onlyIf, OWN_NAME, pluck, type Producer, type Traits } from "./product.ts";

const TLS_KEYS = ["tls.crt", "tls.key"];
const KEYSTORE_KEYS = { jks: ["keystore.jks", "truststore.jks"], pkcs12: ["keystore.p12", "truststore.p12"] };
const OUTPUT_KEYS = new Map([
  ["CombinedPEM", "tls-combined.pem"],
  ["DER", "key.der"],
]);

function issuerOf({ body, namespace }: Resource): Identity {
  const field = (name: string): string | undefined => textAt(body, "spec", "issuerRef", name);
  const kind = field("kind") ?? "Issuer";
  const type = `${kind}.${field("group") ?? "cert-manager.io"}`;
  return identityOf(type, kind.includes("Cluster") ? undefined : namespace, field("name") ?? "");
}

function issuedBy(issuer: Identity, moreKeys: readonly string[] = []): Traits {
  return {
    keys: [...TLS_KEYS, "ca.crt", ...moreKeys],
    keyObstacle: (cluster, key) =>
      /^(ca\.crt|truststore\.)/.test(key) ? withoutAuthority(cluster, issuer) : undefined,
  };
}

function withoutAuthority(cluster: Cluster, issuer: Identity): Obstacle | undefined {
  const spec = objectAt(cluster.find(issuer)?.body, "spec");
  if ("ca" in spec || "selfSigned" in spec || "vault" in spec) return undefined;
  const isAcme = "acme" in spec;
  const fact = isAcme ? "is an ACME issuer, which does not" : "may not";
  return {
    reason: `writes it only if the issuer supplies its CA, and ${issuer.name ? nameOf(issuer) : "the default issuer"} ${fact}`,
    help: "use an issuer of type ca, selfSigned or vault, or take the CA from a trust-manager Bundle",
    unsure: !isAcme,
  };
}

const certificate: Producer = {
  makes:
    "Secret `secretName`, with `tls.crt`, `tls.key`, keystores and extra formats; `ca.crt` unless the issuer is ACME",
  types: ["Certificate.cert-manager.io"],
  products(resource) {
    const spec = valueAt(resource.body, "spec");
    const keys = [
      ...Object.entries(KEYSTORE_KEYS).flatMap(([store, files]) =>
        valueAt(spec, "keystores", store, "create") ? files : [],
      ),
      ...pluck(listAt(spec, "additionalOutputFormats"), "type").flatMap((type) => OUTPUT_KEYS.get(type) ?? []),
    ];
    const annotations = ["spec", "secretTemplate", "annotations"];
    return [namedAt(resource, ["spec", "secretName"], { ...issuedBy(issuerOf(resource), keys), annotations })];
  },
};

function annotatedIssuer(resource: Resource): Identity | undefined {
  const issuer = annotationOf(resource, "cert-manager.io/issuer");
  if (issuer) return identityOf("Issuer.cert-manager.io", resource.namespace, issuer);
  const usesDefault = annotationOf(resource, "kubernetes.io/tls-acme") === "true";
  const name = annotationOf(resource, "cert-manager.io/cluster-issuer") ?? (usesDefault ? "" : undefined);
  return name === undefined ? undefined : identityOf("ClusterIssuer.cert-manager.io", undefined, name);
}

const ingress: Producer = {
  makes: "with a cert-manager issuer annotation: each `tls[].secretName`",
  types: ["Ingress"],
  *products(resource) {
    const issuer = annotatedIssuer(resource);
    if (!issuer) return;
    for (const path of itemsAt(resource, "spec", "tls")) {
      yield namedAt(resource, [...path, "secretName"], {
        ...issuedBy(issuer),
        ...onlyIf(listAt(resource.body, ...path, "hosts").length > 0, {
          reason: "gets a certificate from cert-manager only for a tls entry with hosts",
          help: "list the certificate's host names under hosts, next to secretName",
        }),
      });
    }
  },
};

const gateway: Producer = {
  makes: "with a cert-manager issuer annotation: each of `certificateRefs`",
  types: ["Gateway.gateway.networking.k8s.io"],
  *products(resource) {
    const issuer = annotatedIssuer(resource);
    if (!issuer) return;
    for (const listener of itemsAt(resource, "spec", "listeners")) {
      for (const path of itemsAt(resource, ...listener, "tls", "certificateRefs")) {
        const namespace = textAt(resource.body, ...path, "namespace") ?? resource.namespace;
        if (namespace === resource.namespace) yield namedAt(resource, [...path, "name"], issuedBy(issuer));
      }
    }
  },
};

const bundle: Producer = {
  makes: "a ConfigMap or Secret of its name, in the namespaces that it selects",
  types: ["Bundle.trust.cert-manager.io"],
  *products(resource) {
    const target = valueAt(resource.body, "spec", "target");
    const selector = valueAt(target, "namespaceSelector");
    const formats = pluck(Object.values(objectAt(target, "additionalFormats")), "key");
    for (const [type, field] of Object.entries({ ConfigMap: "configMap", Secret: "secret" })) {
      const key = textAt(target, field, "key");
      const namespace = selector ? selectedBy(selector) : everyNamespace;
      if (key) yield namedAt(resource, OWN_NAME, { type, namespace, keys: [key, ...formats] });
    }
  },
};

const OPENSHIFT_PREFIXES = ["service.beta.openshift.io", "service.alpha.openshift.io"];

const servingCertificate: Producer = {
  makes: "with OpenShift's annotation: its serving certificate",
  types: ["Service"],
  products: (resource) =>
    OPENSHIFT_PREFIXES.map((prefix) =>
      namedAt(resource, ["metadata", "annotations", `${prefix}/serving-cert-secret-name`], { keys: TLS_KEYS }),
    ),
};

const injectedBundle: Producer = {
  makes: "with OpenShift's annotation: the CA bundle's key",
  types: ["ConfigMap"],
  *products(resource) {
    const fill = (key: string, ...path: string[]): Traits => {
      return { type: "ConfigMap", fills: true, keys: [key], at: fieldOf(resource, "metadata", ...path) };
    };
    if (OPENSHIFT_PREFIXES.some((prefix) => annotationOf(resource, `${prefix}/inject-cabundle`) === "true")) {
      yield namedAt(resource, OWN_NAME, fill("service-ca.crt", "annotations"));
    }
    if (resource.body.metadata?.labels?.["config.openshift.io/inject-trusted-cabundle"] === "true") {
      yield namedAt(resource, OWN_NAME, fill("ca-bundle.crt", "labels"));
    }
  },
};

export const certificates: readonly Producer[] = [
  certificate,
  ingress,
  gateway,
  bundle,
  servingCertificate,
  injectedBundle,
];
