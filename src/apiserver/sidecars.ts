// The containers that a service mesh adds to a pod before Pod Security, quota and the scheduler see it. They follow
// Istio's injection-template.yaml and Linkerd's _proxy-init.tpl.
import { Cluster } from "../cluster/cluster.ts";
import { releasesOf } from "../cluster/workloads.ts";
import type { Container, PodSpec } from "../kube/api.ts";
import { amountOf, isQuantity } from "../kube/quantity.ts";
import { annotationOf, is, labelsOf, type Resource } from "../kube/resource.ts";
import { containersOf, type Workload } from "../kube/workload.ts";
import type { View, ViewDefinition } from "../model/store.ts";
import { own } from "../util/json.ts";
import { liveOf } from "./admitted.ts";

interface Mesh {
  readonly name: string;
  readonly proxy: string;
  /** Sets up the pod's network with NET_ADMIN and NET_RAW, unless the mesh's CNI plugin does that. */
  readonly init: string;
  /** Matches the name of the CNI plugin's DaemonSet or release. */
  readonly cni: RegExp;
  /** Matches the name of the injector's MutatingWebhookConfiguration. */
  readonly injector: RegExp;
  /** The pod annotations that size the proxy: requests, then limits, each of CPU and memory. */
  readonly sizes: readonly string[];
  isAskedFor(workload: Workload, namespace: Resource | undefined): boolean;
}

const MESHES: readonly Mesh[] = [
  {
    name: "Istio",
    proxy: "istio-proxy",
    init: "istio-init",
    cni: /istio-cni|^cni$/,
    injector: /^istio-(sidecar-injector|revision-tag)/,
    sizes: ["CPU", "Memory", "CPULimit", "MemoryLimit"].map((it) => `sidecar.istio.io/proxy${it}`),
    isAskedFor({ labels, annotations }, namespace) {
      const shared = namespace ? labelsOf(namespace) : {};
      const own = labels["sidecar.istio.io/inject"];
      if (
        (own ?? annotations["sidecar.istio.io/inject"] ?? "true") !== "true" ||
        shared["istio-injection"] === "disabled"
      )
        return false;
      return (
        own === "true" ||
        shared["istio-injection"] === "enabled" ||
        "istio.io/rev" in shared ||
        "istio.io/rev" in labels
      );
    },
  },
  {
    name: "Linkerd",
    proxy: "linkerd-proxy",
    init: "linkerd-init",
    cni: /linkerd2?-cni/,
    injector: /^linkerd-proxy-injector/,
    sizes: ["cpu-request", "memory-request", "cpu-limit", "memory-limit"].map((it) => `config.linkerd.io/proxy-${it}`),
    isAskedFor: ({ annotations }, namespace) =>
      /^(enabled|ingress)$/.test(
        annotations["linkerd.io/inject"] ?? (namespace && annotationOf(namespace, "linkerd.io/inject")) ?? "",
      ),
  },
];

export interface Injection {
  readonly mesh: string;
  /** Absent if its size cannot be told: the mesh's own settings decide it. */
  readonly proxy: Container | undefined;
  /** The name of the init container that needs NET_ADMIN and NET_RAW, if there is one. */
  readonly privilegedInit: string | undefined;
  /** The snapshot shows the injector, and would show the CNI plugin. */
  readonly isCertain: boolean;
}

/** The running pods that have each mesh's proxy. */
class MeshedPods implements View {
  readonly byProxy = new Map(MESHES.map(({ proxy }) => [proxy, new Map<Resource, Container>()]));
  add(pod: Resource): void {
    for (const { container } of is(pod, "Pod") ? containersOf(pod.body.spec ?? {}) : [])
      this.byProxy.get(container.name ?? "")?.set(pod, container);
  }
  remove(pod: Resource): void {
    for (const pods of this.byProxy.values()) pods.delete(pod);
  }
}
const MESHED_PODS: ViewDefinition<MeshedPods> = { types: ["Pod"], create: () => new MeshedPods() };

export function injectionOf(cluster: Cluster, workload: Workload): Injection | undefined {
  const namespace = cluster.get("Namespace", undefined, workload.namespace);
  const mesh = MESHES.find((it) => it.isAskedFor(workload, namespace));
  const { spec, resource } = workload;
  if (!mesh || spec.hostNetwork || (resource.type === "Pod" && liveOf(resource))) return undefined;
  if (containersOf(spec).some(({ container }) => container.name === mesh.proxy)) return undefined;
  const hasInjector = cluster.all("MutatingWebhookConfiguration").some(({ name }) => mesh.injector.test(name));
  if (!hasInjector && cluster.covers("MutatingWebhookConfiguration")) return undefined;
  const installs = [
    ...cluster.all("DaemonSet").map(({ name }) => name),
    ...releasesOf(cluster).map(({ chart }) => chart),
  ];
  return {
    mesh: mesh.name,
    proxy: proxyOf(cluster, mesh, workload),
    privilegedInit: installs.some((name) => mesh.cni.test(name)) ? undefined : mesh.init,
    isCertain: hasInjector && cluster.covers("DaemonSet"),
  };
}

/** Sized as the pod's annotations say, or else as the smallest proxy that runs. */
function proxyOf(cluster: Cluster, mesh: Mesh, { annotations }: Workload): Container | undefined {
  const written = mesh.sizes
    .map((key) => own(annotations, key))
    .map((size) => (size !== undefined && isQuantity(size) ? size : undefined));
  const running = [...(cluster.snapshot?.objects.view(MESHED_PODS).byProxy.get(mesh.proxy)?.values() ?? [])];
  const memoryOf = ({ resources }: Container): number => amountOf("memory", resources?.requests?.memory ?? 0) ?? 0;
  const smallest = running.reduce<Container | undefined>(
    (least, it) => (least && memoryOf(least) <= memoryOf(it) ? least : it),
    undefined,
  );
  if (!smallest && !written.some(Boolean)) return undefined;
  const side = (cpu?: string, memory?: string): Record<string, string> => ({
    ...(cpu && { cpu }),
    ...(memory && { memory }),
  });
  const { requests, limits } = smallest?.resources ?? {};
  return {
    name: mesh.proxy,
    resources: {
      requests: { ...requests, ...side(written[0], written[1]) },
      limits: { ...limits, ...side(written[2], written[3]) },
    },
  };
}

export function withSidecar(cluster: Cluster, workload: Workload, spec: PodSpec): PodSpec {
  const proxy = injectionOf(cluster, workload)?.proxy;
  return proxy ? { ...spec, containers: [...(spec.containers ?? []), proxy] } : spec;
}
