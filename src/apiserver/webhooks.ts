// The admission webhooks that refuse a request when they cannot be reached.
import { Cluster } from "../cluster/cluster.ts";
import { appliedWorkloads } from "../cluster/workloads.ts";
import type { ValidatingWebhook } from "../kube/api.ts";
import { type Identity, identityOf } from "../kube/identity.ts";
import { type Field, fieldOf, type Resource } from "../kube/resource.ts";
import { selects } from "../kube/selector.ts";
import { builtInWorkload, hasNoPods, type Workload, WORKLOAD_KINDS } from "../kube/workload.ts";
import type { Caveat } from "../model/evidence.ts";
import { memoize } from "../util/memoize.ts";
import { type AdmissionRequest, admissionRequests, matchesRequest } from "./admission-match.ts";

export interface FailClosedWebhook {
  readonly configuration: Resource;
  readonly webhook: ValidatingWebhook;
  readonly service: Identity;
  /** The name of its Service. */
  readonly at: Field;
}

export const failClosedWebhooks = memoize((cluster: Cluster): FailClosedWebhook[] =>
  [...cluster.all("MutatingWebhookConfiguration"), ...cluster.all("ValidatingWebhookConfiguration")].flatMap(
    (configuration) =>
      (configuration.body.webhooks ?? []).flatMap((webhook, i) => {
        const { namespace, name } = webhook.clientConfig?.service ?? {};
        if ((webhook.failurePolicy ?? "Fail") !== "Fail" || !namespace || !name) return [];
        const at = fieldOf(configuration, "webhooks", i, "clientConfig", "service", "name");
        return { configuration, webhook, service: identityOf("Service", namespace, name), at };
      }),
  ),
);

/** The requests of this apply that are certain to go to the webhook, unless its match conditions keep them out. */
export function requestsTo(cluster: Cluster, { webhook }: FailClosedWebhook): AdmissionRequest[] {
  return admissionRequests(cluster).filter((request) => matchesRequest(cluster, webhook, request) === "yes");
}

export function conditionCaveats({ webhook }: FailClosedWebhook): Caveat[] {
  const detail = "the webhook's matchConditions, which are not evaluated, may leave it out";
  return webhook.matchConditions?.length ? [{ kind: "uncertain", detail }] : [];
}

/** The workloads whose pods the Service selects. Undefined if that cannot be told. */
export function backendsOf(cluster: Cluster, { namespace, name }: Identity): Workload[] | undefined {
  const matchLabels = cluster.get("Service", namespace, name)?.body.spec?.selector;
  if (!matchLabels || Object.keys(matchLabels).length === 0) return undefined;
  const live = WORKLOAD_KINDS.flatMap((kind) => cluster.inNamespace(kind, namespace))
    .filter(({ source }) => source === "snapshot")
    .flatMap((resource) => builtInWorkload(resource) ?? []);
  return [...appliedWorkloads(cluster), ...live].filter(
    (workload) =>
      workload.namespace === namespace && !hasNoPods(workload) && selects({ matchLabels }, workload.labels) !== "no",
  );
}
