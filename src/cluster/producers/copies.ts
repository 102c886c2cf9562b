// Reflector, Replicator and Config Syncer, which copy a Secret or ConfigMap as its annotations say.
import { type Identity, identityOf } from "../../kube/identity.ts";
import { isObject, type Path, textAt, valueAt } from "../../util/json.ts";
import { fieldOf, type Resource } from "../../kube/resource.ts";
import { every } from "../../kube/unknown.ts";
import { anyOf, everyNamespace, matchedBy, selectedBy } from "./namespaces.ts";
import { type NamespaceTest, onlyIf, type Producer, type Product, type Traits } from "./product.ts";

const REFLECTOR = "reflector.v1.k8s.emberstack.com/";
const REPLICATOR = "replicator.v1.mittwald.de/";
const CONFIG_SYNCER = "kubed.appscode.com/";

type Read = (annotation: string) => string | undefined;

/** What is made from `original`, whose annotations stand at `path` in `by`: itself, or its producer. */
export function* copiesOf(original: Identity, by: Resource, path: Path): Iterable<Product> {
  const annotations = valueAt(by.body, ...path);
  if (!isObject(annotations)) return;
  const read: Read = (annotation) => textAt(annotations, annotation);
  const product = (annotation: string, traits: Traits): Product => {
    const { type, name, namespace } = original;
    return { by, at: fieldOf(by, ...path, annotation), type, name, namespace, keys: [], keysFrom: original, ...traits };
  };

  const [allowed, automatic] = [`${REFLECTOR}reflection-allowed`, `${REFLECTOR}reflection-auto-enabled`];
  const off = [allowed, automatic].filter((annotation) => read(annotation)?.toLowerCase() !== "true");
  if (off.length < 2) {
    const tests = ["allowed", "auto"].map((list) => reflectorNamespaces(read, list));
    yield product(off.includes(allowed) ? automatic : allowed, {
      namespace: (namespace, cluster) => every(tests, (test) => test(namespace, cluster)),
      ...onlyIf(off.length === 0, {
        reason: "is copied by Reflector only with both reflection-allowed and reflection-auto-enabled",
        lacksSetting: true,
        help: `add this annotation to the original:\n${off.join("")}: "true"`,
      }),
    });
  }

  const spreads: [string, (value: string) => NamespaceTest][] = [
    [`${REPLICATOR}replicate-to`, matchedBy],
    [`${REPLICATOR}replicate-to-matching`, selectedOrAll],
    [`${CONFIG_SYNCER}sync`, selectedOrAll],
  ];
  for (const [annotation, namespacesOf] of spreads) {
    const value = read(annotation);
    if (value !== undefined) yield product(annotation, { namespace: namespacesOf(value) });
  }

  for (const annotation of [`${REFLECTOR}reflects`, `${REPLICATOR}replicate-from`]) {
    const [name, namespace = original.namespace] = read(annotation)?.split("/").reverse() ?? [];
    if (name) yield product(annotation, { fills: true, keysFrom: identityOf(original.type, namespace, name) });
  }
}

function selectedOrAll(selector: string): NamespaceTest {
  return selector === "" || selector === "true" ? everyNamespace : selectedBy(selector);
}

function reflectorNamespaces(read: Read, list: string): NamespaceTest {
  const patterns = read(`${REFLECTOR}reflection-${list}-namespaces`);
  const selector = read(`${REFLECTOR}reflection-${list}-namespaces-selector`);
  const tests = [...(patterns ? [matchedBy(patterns)] : []), ...(selector ? [selectedBy(selector)] : [])];
  return tests.length > 0 ? anyOf(tests) : everyNamespace;
}

export const copies: Producer = {
  makes:
    "with Reflector, Replicator or Config Syncer annotations: copies in other namespaces, also of a producer's Secret",
  types: ["Secret", "ConfigMap"],
  products: (resource) => copiesOf(resource, resource, ["metadata", "annotations"]),
};
