// A pool's declaration changes while the snapshot still has its old nodes.
import { describe, expect, test } from "vitest";
import { lint } from "../../src/index.ts";
import { edit, remove, repository } from "../support/changes.ts";
import { configMap, deployment, node, object, pod } from "../support/objects.ts";
import { brief } from "../support/project.ts";

const KARPENTER = `apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: batch
spec:
  template:
    metadata:
      labels:
        team: data
        disk: ssd
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
      taints: []
`;

const EKSCTL = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: shop, region: us-east-1}
managedNodeGroups:
  - name: batch
    maxSize: 3
    labels:
      team: data
      disk: ssd
    taints: []
`;

const TERRAFORM = `resource "aws_eks_node_group" "batch" {
  node_group_name = "batch"
  scaling_config { max_size = 3 }
  labels = {
    team = "data"
    disk = "ssd"
  }
  # taints
}
`;

const YAML_TAINT = ["taints: []", "taints: [{key: dedicated, value: data, effect: NoSchedule}]"];
const HCL_TAINT = ["# taints", 'taint {\n    key = "dedicated"\n    value = "data"\n    effect = "NO_SCHEDULE"\n  }'];

function lintChange(file, text, membership, change, options) {
  const indexer = deployment("indexer", { nodeSelector: { disk: "ssd" } });
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: "indexer-1", controller: true }];
  const cwd = repository({
    [file]: text,
    "app.yaml": configMap("other"),
    "snapshot.yaml": [
      node("general-1"),
      node("batch-1", { labels: { team: "data", disk: "ssd", [membership]: "batch" } }),
      indexer,
      object("apps/v1", "ReplicaSet", "indexer-1", {
        metadata: { ownerReferences: [{ ...ownerReferences[0], kind: "Deployment", name: "indexer" }] },
        spec: indexer.spec,
      }),
      pod(
        "indexer-1-a",
        { nodeName: "batch-1", nodeSelector: { disk: "ssd" } },
        { labels: { app: "indexer" }, ownerReferences },
      ),
    ],
  });
  change(cwd);
  return lint({ cwd, base: "HEAD", snapshot: ["snapshot.yaml"], ...options });
}

describe.each([
  ["Karpenter", "pool.yaml", KARPENTER, "karpenter.sh/nodepool", YAML_TAINT],
  ["eksctl", "cluster.yaml", EKSCTL, "eks.amazonaws.com/nodegroup", YAML_TAINT],
  ["Terraform", "main.tf", TERRAFORM, "eks.amazonaws.com/nodegroup", HCL_TAINT],
])("declared by %s", (_, file, text, membership, taint) => {
  const after = (from, to) => lintChange(file, text, membership, (cwd) => edit(cwd, file, from, to));
  const lineWith = (word) => text.split("\n").find((line) => line.includes(word));

  test.each([
    ["loses a label", [`${lineWith("disk")}\n`, ""], "disk"],
    ["gains a taint", taint, "taint"],
  ])("it %s, and a running workload has nowhere to go", async (_, [from, to], word) => {
    const report = await after(from, to);
    expect(brief(report)).toEqual(["error unschedulable Deployment/indexer"]);
    expect(report.findings[0].related[0]).toMatchObject({
      file,
      message: expect.stringContaining("this change"),
      excerpt: expect.stringContaining(word),
    });
  });

  test("it loses a label that nothing selects", async () => {
    expect(brief(await after(`${lineWith("team")}\n`, ""))).toEqual([]);
  });
});

test.each([
  ["kubectl", "warning"],
  ["flux", "error"],
])("deleting a NodePool that the snapshot has, under %s, is a %s", async (applier, severity) => {
  const cwd = repository({
    "pool.yaml": KARPENTER,
    "app.yaml": deployment("indexer", { nodeSelector: { disk: "ssd" } }),
    "live-pool.yaml": KARPENTER,
    "live-nodes.yaml": [
      node("general-1"),
      node("batch-1", { labels: { disk: "ssd", "karpenter.sh/nodepool": "batch" } }),
    ],
  });
  remove(cwd, "pool.yaml");
  const report = await lint({ cwd, base: "HEAD", applier, snapshot: ["live-pool.yaml", "live-nodes.yaml"] });
  expect(brief(report)).toEqual([`${severity} unschedulable Deployment/indexer`]);
});
