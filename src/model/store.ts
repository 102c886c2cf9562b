import { getOrCreate } from "../util/collections.ts";
import type { Identity, ResourceType } from "../kube/identity.ts";
import type { Resource, ResourceOf } from "../kube/resource.ts";

/** An index derived from a store. It is told of every change, so the webhook never has to rebuild it. */
export interface View {
  add(resource: Resource): void;
  remove(resource: Resource): void;
}

export interface ViewDefinition<V extends View> {
  readonly types: readonly ResourceType[];
  create(): V;
}

const newMap = <K, V>(): Map<K, V> => new Map();

/** Objects by type, namespace and name. */
export class ObjectStore {
  private readonly byType = new Map<ResourceType, Map<string | undefined, Map<string, Resource>>>();
  private readonly lists = new Map<ResourceType, readonly Resource[]>();
  private readonly views = new Map<ViewDefinition<View>, View>();

  constructor(resources: Iterable<Resource> = []) {
    for (const resource of resources) this.set(resource);
  }

  get<Type extends ResourceType>(
    type: Type,
    namespace: string | undefined,
    name: string,
  ): ResourceOf<Type> | undefined {
    return this.byType.get(type)?.get(namespace)?.get(name) as ResourceOf<Type> | undefined;
  }

  find({ type, namespace, name }: Identity): Resource | undefined {
    return this.get(type, namespace, name);
  }

  inNamespace<Type extends ResourceType>(type: Type, namespace: string | undefined): ResourceOf<Type>[] {
    return [...(this.byType.get(type)?.get(namespace)?.values() ?? [])] as ResourceOf<Type>[];
  }

  all<Type extends ResourceType>(type: Type): ResourceOf<Type>[] {
    const found: Resource[] = [];
    for (const named of this.byType.get(type)?.values() ?? []) {
      for (const resource of named.values()) found.push(resource);
    }
    return found as ResourceOf<Type>[];
  }

  /** The same array until an object of the type changes, so it can key a `memoize` that outlives a cluster. */
  current<Type extends ResourceType>(type: Type): readonly ResourceOf<Type>[] {
    return getOrCreate(this.lists, type, () => this.all(type)) as readonly ResourceOf<Type>[];
  }

  /** The namespaces that hold an object of this type. */
  namespacesOf(type: ResourceType): string[] {
    return [...(this.byType.get(type)?.keys() ?? [])].filter((namespace) => namespace !== undefined);
  }

  count(type: ResourceType): number {
    return [...(this.byType.get(type)?.values() ?? [])].reduce((total, named) => total + named.size, 0);
  }

  has(type: ResourceType): boolean {
    return this.byType.has(type);
  }

  types(): ResourceType[] {
    return [...this.byType.keys()];
  }

  set(resource: Resource): void {
    const named = getOrCreate(getOrCreate(this.byType, resource.type, newMap), resource.namespace, newMap);
    const replaced = this.views.size > 0 ? named.get(resource.name) : undefined;
    named.set(resource.name, resource);
    if (replaced) this.notify("remove", replaced);
    this.notify("add", resource);
  }

  delete({ type, namespace, name }: Identity): void {
    const namespaces = this.byType.get(type);
    const named = namespaces?.get(namespace);
    const resource = named?.get(name);
    if (!namespaces || !named || !resource) return;
    named.delete(name);
    if (named.size === 0) namespaces.delete(namespace);
    if (namespaces.size === 0) this.byType.delete(type);
    this.notify("remove", resource);
  }

  /** Builds the view on first use and keeps it current from then on. */
  view<V extends View>(definition: ViewDefinition<V>): V {
    return getOrCreate(this.views, definition, () => {
      const view = definition.create();
      for (const type of definition.types) for (const resource of this.all(type)) view.add(resource);
      return view;
    }) as V;
  }

  private notify(change: keyof View, resource: Resource): void {
    if (this.lists.size + this.views.size === 0) return;
    this.lists.delete(resource.type);
    for (const [{ types }, view] of this.views) if (types.includes(resource.type)) view[change](resource);
  }
}
