// Whether a ConfigMap or Secret that is provided has a key.
import { getOrCreate, unique } from "../../util/collections.ts";
import { type Identity, keyOf, nameOf } from "../../kube/identity.ts";
import { objectAt } from "../../util/json.ts";
import { fieldOf, isUnknownAt, type Resource } from "../../kube/resource.ts";
import { isUnknown, mayEqual } from "../../kube/unknown.ts";
import { memoize } from "../../util/memoize.ts";
import type { Cluster } from "../cluster.ts";
import { keysAt, type Obstacle, type Product } from "../producers/product.ts";
import { ROOT_CA } from "./platform.ts";
import { expectationsOf, isExternal, type Provided, resolutionOf } from "./resolution.ts";

export interface Keys {
  readonly known: readonly string[];
  /** Why there may be others. */
  readonly open?: string | undefined;
}

const KEY_MAPS = ["data", "stringData", "binaryData"];
const MOST_COPIES = 4;

export const writtenKeys = memoize(({ body }: Resource): string[] => KEY_MAPS.flatMap((map) => keysAt(body, map)));

/** The keys that it has once everything is applied and its producers have run. */
export function keysOf(cluster: Cluster, target: Identity, depth = 0): Keys {
  return depth > 0
    ? listKeys(cluster, target, depth)
    : getOrCreate(keysByTarget(cluster), keyOf(target), () => listKeys(cluster, target, 0));
}

const keysByTarget = memoize<Cluster, Map<string, Keys>>(() => new Map());
const indexOf = memoize((known: readonly string[]) => ({ all: new Set(known), placeholders: known.filter(isUnknown) }));

function listKeys(cluster: Cluster, target: Identity, depth: number): Keys {
  const resolution = resolutionOf(cluster, target);
  if (resolution.status !== "provided" || depth > MOST_COPIES)
    return { known: [], open: `${nameOf(target)} is not in the input` };
  const sources = [
    objectKeys(cluster, target, resolution),
    { known: expectationsOf(cluster, target)?.flatMap(({ addsKeys }) => addsKeys) ?? [], open: undefined },
    ...resolution.products.map((product) => productKeys(cluster, product, depth)),
  ];
  return { known: unique(sources.flatMap(({ known }) => known)), open: sources.find(({ open }) => open)?.open };
}

function objectKeys(cluster: Cluster, target: Identity, { object, products, exists }: Provided): Keys {
  if (!object) {
    if (target.name === ROOT_CA) return { known: ["ca.crt"] };
    return { known: [], open: exists ? "it is provided elsewhere" : undefined };
  }
  const known = writtenKeys(object);
  if (object.source === "manifest") {
    if (KEY_MAPS.some((map) => isUnknownAt(fieldOf(object, map))))
      return { known, open: "a placeholder hides its keys" };
    return { known, open: known.length === 0 && isExternal(cluster, target) ? "it is provided elsewhere" : undefined };
  }
  if (known.length === 0 && target.type === "Secret") return { known, open: "the snapshot does not show its keys" };
  const dropped = products.length > 0 ? keysProducedBefore(cluster, target) : [];
  return { known: known.filter((key) => !dropped.includes(key)) };
}

/** Under `--base`: the live object has these only for as long as its producer lists them. */
function keysProducedBefore({ before }: Cluster, target: Identity): readonly string[] {
  const resolution = before && resolutionOf(before, target);
  return resolution?.status === "provided" ? resolution.products.flatMap(({ keys = [] }) => keys) : [];
}

function productKeys(cluster: Cluster, { by, keys, keysFrom }: Product, depth: number): Keys {
  if (!keys) return { known: [], open: `${nameOf(by)} does not list its keys` };
  const copied = keysFrom && keysOf(cluster, keysFrom, depth + 1);
  return { known: [...keys, ...(copied?.known ?? [])], open: copied?.open };
}

export type KeyVerdict =
  | { readonly status: "present" | "missing" }
  | { readonly status: "undecided"; readonly why: string }
  | { readonly status: "withheld"; readonly product: Product; readonly obstacle: Obstacle };

export function verdictOnKey(
  cluster: Cluster,
  target: Identity,
  { object, products }: Provided,
  key: string,
): KeyVerdict {
  if (object && products.length === 0 && KEY_MAPS.some((map) => Object.hasOwn(objectAt(object.body, map), key))) {
    return { status: "present" };
  }
  const { known, open } = keysOf(cluster, target);
  if (indexOf(known).all.has(key)) {
    for (const product of object && writtenKeys(object).includes(key) ? [] : products) {
      const obstacle = product.keyObstacle?.(cluster, key);
      if (obstacle) return { status: "withheld", product, obstacle };
    }
    return { status: "present" };
  }
  const isHidden = isUnknown(key) || indexOf(known).placeholders.some((other) => mayEqual(other, key));
  const why = open ?? (isHidden ? "a placeholder stands in a key's name" : undefined);
  return why === undefined ? { status: "missing" } : { status: "undecided", why };
}
