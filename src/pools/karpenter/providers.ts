// Lists the labels to which each of Karpenter's cloud providers gives a meaning.
import { COMPUTE_TYPE } from "../eks.ts";
import { exactly, type LabelEntry } from "../labels.ts";

export interface Provider {
  readonly format: string;
  readonly nodeClassType?: string;
  /** Keys that a pod may select although the pool says nothing of them. */
  readonly wellKnown: RegExp;
  /** The prefix of the label keys that describe an EC2 instance. */
  readonly instancePrefix?: string;
  readonly labels: readonly LabelEntry[];
}

const INSTANCE_FACTS = `accelerator-(count|manufacturer|name) capability-flex category cpu cpu-manufacturer
  cpu-sustained-clock-speed-mhz ebs-bandwidth encryption-in-transit-supported family generation
  gpu-(count|manufacturer|memory|name) hypervisor local-nvme memory network-bandwidth size tenancy`.split(/\s+/);

export const AWS: Provider = {
  format: "Karpenter",
  nodeClassType: "EC2NodeClass.karpenter.k8s.aws",
  // WellKnownLabels in karpenter-provider-aws, pkg/apis/v1/labels.go.
  wellKnown: new RegExp(
    `^karpenter\\.k8s\\.aws/(instance-(${INSTANCE_FACTS.join("|")})$|capacity-reservation-|placement-group-|nitro-)`,
  ),
  instancePrefix: "karpenter.k8s.aws/instance-",
  labels: [],
};

export const AUTO_MODE: Provider = {
  format: "EKS Auto Mode",
  nodeClassType: "NodeClass.eks.amazonaws.com",
  wellKnown: /^eks\.amazonaws\.com\/(instance-|capacity-reservation-)/,
  instancePrefix: "eks.amazonaws.com/instance-",
  labels: [[COMPUTE_TYPE, exactly("auto")]],
};

const AZURE: Provider = {
  format: "Karpenter",
  nodeClassType: "AKSNodeClass.karpenter.azure.com",
  wellKnown: /^(karpenter\.azure\.com\/sku-|kubernetes\.azure\.com\/)/,
  labels: [],
};

/** Picks the provider by the node class's kind. An unfamiliar provider's keys are taken to lie under its API group. */
export function providerOf(kind = "EC2NodeClass", group = "karpenter"): Provider {
  const known = [AWS, AUTO_MODE, AZURE].find(({ nodeClassType }) => nodeClassType?.startsWith(`${kind}.`));
  return (
    known ?? { format: "Karpenter", wellKnown: new RegExp(`^${group.replace(/[^\w-]/g, "\\.")}[^/]*/`), labels: [] }
  );
}
