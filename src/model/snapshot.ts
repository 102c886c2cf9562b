import type { ResourceType } from "../kube/identity.ts";
import type { Field } from "../kube/resource.ts";
import type { ObjectStore } from "./store.ts";

/** The cluster before the apply. */
export interface Snapshot {
  readonly objects: ObjectStore;
  /** Types known to be complete, even where there is no such object. */
  readonly listed: ReadonlySet<ResourceType>;
  /** Types whose absence proves nothing, each with the reason, such as "a cluster-info dump has no Secrets". */
  readonly unlisted: ReadonlyMap<ResourceType, string>;
  /** `1.34.3`, where the snapshot records it. */
  readonly serverVersion?: string;
  readonly captured?: { readonly time: Date; readonly at: Field };
}
