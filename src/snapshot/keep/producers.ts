// The custom kinds that make Secrets and ConfigMaps. What any operator has made is in the snapshot by itself, so
// these are the ones whose products may be yet to come: in a new namespace, at the first mount, or after a fetch.
import { conditions, object } from "./built-in.ts";
import { annotations } from "./metadata.ts";
import { type CustomKind, each, fields, keysOnly, omitted, unlessEmpty } from "./shape.ts";

const present = fields("");
const status = unlessEmpty(fields("", { conditions }));
const annotated = fields("", { annotations });

const externalSecret = fields("", {
  data: fields("secretKey"),
  dataFrom: present,
  target: fields("name creationPolicy", {
    manifest: fields("kind"),
    template: fields("mergePolicy", { data: keysOnly, templateFrom: present, metadata: annotated }),
  }),
});

const issuer = object("", { spec: fields("", each("acme ca selfSigned vault", present)) });

const GENERATED = "kind name namespace clone cloneList generateExisting";
const generatedKeys = fields("", {
  ...each("data stringData binaryData", keysOnly),
  // Of a ResourceQuota or a LimitRange.
  spec: unlessEmpty(fields("hard scopes scopeSelector limits")),
});
const people = each("subjects roles clusterRoles", omitted);
const match = fields("resources", { ...people, ...each("any all", fields("resources", people)) });
const policy = object("", {
  spec: fields("generateExisting", {
    rules: fields("", {
      match,
      exclude: match,
      preconditions: omitted,
      generate: fields(GENERATED, { data: generatedKeys, foreach: fields(GENERATED, { data: generatedKeys }) }),
    }),
  }),
});

export const PRODUCER_KINDS: readonly CustomKind[] = [
  ["ExternalSecret.external-secrets.io", "externalsecrets", object("", { spec: externalSecret, status })],
  [
    "ClusterExternalSecret.external-secrets.io",
    "clusterexternalsecrets",
    object("", {
      spec: fields("externalSecretName namespaces namespaceSelector namespaceSelectors", {
        externalSecretSpec: externalSecret,
      }),
    }),
  ],
  [
    "SealedSecret.bitnami.com",
    "sealedsecrets",
    object("", {
      spec: fields("", { encryptedData: keysOnly, template: fields("", { data: keysOnly, metadata: annotated }) }),
    }),
  ],
  [
    "SecretProviderClass.secrets-store.csi.x-k8s.io",
    "secretproviderclasses",
    object("", { spec: fields("", { secretObjects: fields("secretName", { data: fields("key") }) }) }),
  ],
  [
    "Certificate.cert-manager.io",
    "certificates",
    object("", {
      spec: fields("secretName issuerRef additionalOutputFormats", {
        keystores: fields("", each("jks pkcs12", fields("create"))),
        secretTemplate: annotated,
      }),
      status,
    }),
  ],
  ["Issuer.cert-manager.io", "issuers", issuer],
  ["ClusterIssuer.cert-manager.io", "clusterissuers", issuer],
  [
    "Bundle.trust.cert-manager.io",
    "bundles",
    object("", {
      spec: fields("", {
        target: fields("namespaceSelector", {
          ...each("configMap secret", fields("key")),
          additionalFormats: fields("", each("jks pkcs12", fields("key"))),
        }),
      }),
    }),
  ],
  ["ClusterPolicy.kyverno.io", "clusterpolicies", policy],
];
