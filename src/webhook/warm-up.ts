import type { Snapshot } from "../model/snapshot.ts";
import { reviewAdmission, type Policy } from "./admission.ts";

/** Rules index the cluster on first use. Two made-up reviews build those indexes, so that no real one waits. */
export function warmUp(snapshot: Snapshot, policy: Policy): void {
  const labels = { app: "warm-up" };
  const apart = { topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels: labels } };
  for (const nodeSelector of [{}, labels]) {
    const spec = {
      nodeSelector,
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } },
      containers: [{ name: "app", image: "app", envFrom: [{ secretRef: { name: "warm-up" } }] }],
    };
    const object = {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "warm-up" },
      spec: { replicas: 2, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    };
    try {
      reviewAdmission({ uid: "", namespace: "default", object }, snapshot, policy);
    } catch {
      // A real review that meets the same fault reports it.
    }
  }
}
