// The custom kinds that a snapshot holds where the cluster has them. deploy/ grants access to exactly these.
import type { ResourceType } from "../../kube/identity.ts";
import { conditions, object } from "./built-in.ts";
import { fields, type Shape } from "./shape.ts";

export type CustomKind = readonly [type: ResourceType, plural: string, shape: Shape];

const nameOnly = object();

const nodeClass = object("", {
  spec: fields("", { kubelet: fields("maxPods kubeReserved") }),
  status: fields("", { subnets: fields("zone") }),
});

/** Those that can add nodes. */
export const POOL_KINDS: readonly CustomKind[] = [
  [
    "NodePool.karpenter.sh",
    "nodepools",
    object("", {
      spec: fields("limits replicas", {
        template: fields("", {
          metadata: fields("labels"),
          spec: fields("requirements taints startupTaints nodeClassRef"),
        }),
      }),
      status: fields("", { conditions }),
    }),
  ],
  [
    "Provisioner.karpenter.sh",
    "provisioners",
    object("", { spec: fields("labels requirements taints startupTaints limits") }),
  ],
  ["NodeOverlay.karpenter.sh", "nodeoverlays", nameOnly],
  ["EC2NodeClass.karpenter.k8s.aws", "ec2nodeclasses", nodeClass],
  ["NodeClass.eks.amazonaws.com", "nodeclasses", nodeClass],
  ["AKSNodeClass.karpenter.azure.com", "aksnodeclasses", nodeClass],
  ["ComputeClass.cloud.google.com", "computeclasses", nameOnly],
  ["MachineDeployment.cluster.x-k8s.io", "machinedeployments", nameOnly],
  ["MachinePool.cluster.x-k8s.io", "machinepools", nameOnly],
  ["MachineSet.machine.openshift.io", "machinesets", nameOnly],
];

export const CUSTOM_KINDS: readonly CustomKind[] = [...POOL_KINDS];
