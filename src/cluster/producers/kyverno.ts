import { identityOf } from "../../kube/identity.ts";
import { listAt, objectAt, type Path, textAt, textsAt, valueAt } from "../../util/json.ts";
import type { Resource } from "../../kube/resource.ts";
import { type Answer, every, isUnknown, not, some, textEquals, unknownValue } from "../../kube/unknown.ts";
import type { Cluster } from "../cluster.ts";
import { everyNamespace, selectedBy } from "./namespaces.ts";
import {
  itemsAt,
  keysAt,
  namedAt,
  type Obstacle,
  OWN_NAME,
  type Producer,
  type Product,
  type Traits,
} from "./product.ts";

const TRIGGERING_NAMESPACE = /^\{\{\s*request\.object\.metadata\.name\s*\}\}$/;

function mayGenerate(reason: string): Obstacle {
  return { reason, help: "check that the policy generates it", unsure: true };
}

const policy: Producer = {
  makes: "what a rule generates for each new Namespace; with another trigger, a missing object is a warning",
  types: ["ClusterPolicy.kyverno.io", "Policy.kyverno.io"],
  *products(resource) {
    for (const rule of itemsAt(resource, "spec", "rules")) {
      const generate = [...rule, "generate"];
      for (const path of [generate, ...itemsAt(resource, ...generate, "foreach")])
        yield* generated(resource, rule, path);
    }
  },
};

function* generated(resource: Resource, rule: Path, path: Path): Iterable<Product | undefined> {
  const generate = valueAt(resource.body, ...path);
  const written = textAt(generate, "namespace") ?? resource.namespace ?? "";
  const isPerNamespace = TRIGGERING_NAMESPACE.test(written);
  const traitsOf = (type: string, name: string): Traits => ({
    type,
    name,
    namespace: (namespace, cluster) =>
      isPerNamespace
        ? isTriggeredBy(valueAt(resource.body, ...rule), namespace, cluster)
        : textEquals(written, namespace),
    obstacle(cluster, namespace) {
      if (isUnknown(name) || !isPerNamespace) return mayGenerate("may generate it, if something triggers its rule");
      const isNew = !!namespace && !cluster.snapshot?.objects.get("Namespace", undefined, namespace);
      const reachesExisting = [generate, valueAt(resource.body, "spec")].some((it) => valueAt(it, "generateExisting"));
      return isNew || reachesExisting
        ? undefined
        : mayGenerate("generates it only for new namespaces, without generateExisting");
    },
  });

  const [type, name, cloned] = [textAt(generate, "kind"), textAt(generate, "name"), textAt(generate, "clone", "name")];
  if (type && name) {
    const keys = ["data", "stringData", "binaryData"].flatMap((map) => keysAt(generate, "data", map));
    const keysFrom = cloned ? identityOf(type, textAt(generate, "clone", "namespace"), cloned) : undefined;
    yield namedAt(resource, [...path, "name"], {
      ...traitsOf(type, name),
      keys: keysFrom || keys.length > 0 ? keys : undefined,
      keysFrom,
      body: [...path, "data"],
    });
  }
  for (const kind of textsAt(generate, "cloneList", "kinds")) {
    yield namedAt(resource, [...path, "cloneList"], traitsOf(kind.replace(/.*\//, ""), unknownValue("cloned")));
  }
}

function isTriggeredBy(rule: unknown, namespace: string, cluster: Cluster): Answer {
  const matches = (block: unknown): Answer => {
    const test = (filter: unknown): Answer => filterMatches(filter, namespace, cluster);
    if (listAt(block, "all").length > 0) return every(listAt(block, "all"), test);
    return some(valueAt(block, "resources") ? [block] : listAt(block, "any"), test);
  };
  const preconditions = valueAt(rule, "preconditions") ? "unknown" : "yes";
  const answers: Answer[] = [matches(valueAt(rule, "match")), not(matches(valueAt(rule, "exclude"))), preconditions];
  return every(answers, (value) => value);
}

function filterMatches(filter: unknown, namespace: string, cluster: Cluster): Answer {
  if (keysAt(filter).some((key) => key !== "resources")) return "unknown";
  return every(Object.entries(objectAt(filter, "resources")), ([field, value]) => {
    if (field === "kinds") return textsAt(value).some((kind) => /(^|\/)Namespace$/.test(kind)) ? "yes" : "unknown";
    if (field === "selector" || field === "namespaceSelector") return selectedBy(value)(namespace, cluster);
    if (field !== "names" && field !== "namespaces") return "unknown";
    return some(textsAt(value), (name) => textEquals(name.replace(/[*?]/g, unknownValue("any")), namespace));
  });
}

/** Its output is written in CEL, so all that can be read is which kinds it speaks of. */
const generatingPolicy: Producer = {
  makes: "perhaps the objects that it names, so a missing one is a warning",
  types: ["GeneratingPolicy.policies.kyverno.io"],
  products(resource) {
    const text = JSON.stringify(valueAt(resource.body, "spec") ?? "").toLowerCase();
    return ["Secret", "ConfigMap", "ServiceAccount", "PersistentVolumeClaim"]
      .filter((type) => text.includes(type.toLowerCase()))
      .map((type) =>
        namedAt(resource, OWN_NAME, {
          type,
          name: unknownValue("generated"),
          namespace: everyNamespace,
          obstacle: () => mayGenerate("may generate it"),
        }),
      );
  },
};

export const kyverno: readonly Producer[] = [policy, generatingPolicy];
