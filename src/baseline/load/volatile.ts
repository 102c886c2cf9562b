// A chart that makes up a password or a certificate renders another one each time, which is no part of the change.
import { isDeepStrictEqual } from "node:util";
import { keyOf } from "../../kube/identity.ts";
import { objectAt, valueAt } from "../../util/json.ts";
import type { Resource } from "../../kube/resource.ts";
import type { Root } from "../../model/root.ts";
import type { Environment } from "../../sources/environment.ts";

const MAPS = ["data", "stringData", "binaryData"];

/** `base`, with today's value for each key that differs between two renders of the base itself. */
export async function withoutVolatile(
  base: Environment,
  head: Environment,
  loadAgain: () => Promise<Environment>,
): Promise<Environment> {
  const current = renderedConfig(head);
  const differs = ([key, { body }]: [string, Resource]): boolean =>
    current.has(key) &&
    MAPS.some((map) => !isDeepStrictEqual(valueAt(body, map), valueAt(current.get(key)?.body, map)));
  if (![...renderedConfig(base)].some(differs)) return base;
  const again = renderedConfig(await loadAgain());

  function settled(root: Root, resource: Resource): Resource {
    const [second, today] = [again, current].map((config) => config.get(keyIn(root, resource))?.body);
    if (!second || !today) return resource;
    const maps = MAPS.filter((map) => valueAt(resource.body, map) !== undefined).map((map): [string, unknown] => {
      const entries = Object.entries(objectAt(resource.body, map)).map(([key, value]) => [
        key,
        value === valueAt(second, map, key) ? value : (valueAt(today, map, key) ?? value),
      ]);
      return [map, Object.fromEntries(entries)];
    });
    return { ...resource, body: { ...resource.body, ...Object.fromEntries(maps) } };
  }
  const roots = base.roots.map((root) => ({ ...root, resources: root.resources.map((one) => settled(root, one)) }));
  return { ...base, roots };
}

const keyIn = (root: Root, resource: Resource): string => `${root.name}\n${keyOf(resource)}`;

function renderedConfig({ roots }: Environment): Map<string, Resource> {
  const entries = roots
    .filter(({ chart }) => chart)
    .flatMap((root) =>
      root.resources
        .filter(({ type }) => type === "Secret" || type === "ConfigMap")
        .map((resource) => [keyIn(root, resource), resource] as const),
    );
  return new Map(entries);
}
