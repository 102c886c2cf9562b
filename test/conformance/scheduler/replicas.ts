// What a workload's controller would make.
import { object } from "../../support/objects.ts";

const claimName = (template, workload, ordinal) => `${template.metadata.name}-${workload.metadata.name}-${ordinal}`;

export function podOf(workload, ordinal, labels = {}) {
  const { metadata, spec } = workload.spec.template;
  const { name, namespace } = workload.metadata;
  const claims = (workload.spec.volumeClaimTemplates ?? []).map((template) => ({
    name: template.metadata.name,
    persistentVolumeClaim: { claimName: claimName(template, workload, ordinal) },
  }));
  const hash = workload.kind === "Deployment" ? { "pod-template-hash": name } : {};
  return object("v1", "Pod", `${name}-${ordinal}`, {
    metadata: { namespace, labels: { ...metadata.labels, ...hash, ...labels } },
    spec: { ...spec, volumes: [...claims, ...(spec.volumes ?? [])] },
  });
}

export function claimsOf(workload, replicas) {
  const metadata = { namespace: workload.metadata.namespace };
  return Array.from({ length: replicas }, (_, ordinal) =>
    (workload.spec.volumeClaimTemplates ?? []).map((template) =>
      object("v1", "PersistentVolumeClaim", claimName(template, workload, ordinal), { metadata, spec: template.spec }),
    ),
  ).flat();
}
