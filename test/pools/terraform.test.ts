import { expect, test } from "vitest";
import { node } from "../support/objects.ts";
import { ARCH, poolsIn, requesting, selecting, takers, TOLERANT } from "./support.ts";

const hcl = (text) => ({ "infra/main.tf": text });
const NODE_GROUP = "eks.amazonaws.com/nodegroup";

test("aws_eks_node_group, with its type in a launch template", async () => {
  const { db } = await poolsIn(
    hcl(`
      resource "aws_launch_template" "db" { instance_type = "r6g.large" }
      resource "aws_eks_node_group" "db" {
        node_group_name = "db"
        capacity_type   = "SPOT"
        launch_template { id = aws_launch_template.db.id }
        scaling_config { max_size = 4 }
        taint {
          key    = "db"
          effect = "NO_EXECUTE"
        }
      }`),
  );
  expect(db).toMatchObject({ line: 3, maxNodes: 4, machines: ["r6g.large"], taints: ["db:NoExecute"] });
  expect(db.labels).toMatchObject({ [ARCH]: ["arm64"], "eks.amazonaws.com/capacityType": ["SPOT"] });
});

test("labels that cannot be evaluated may be anything", async () => {
  const files = hcl(`
    variable "labels" {}
    resource "aws_eks_node_group" "a" { labels = var.labels }`);
  expect(await takers(files, selecting({ team: "x" }))).toEqual(["aws_eks_node_group.a?"]);
});

const eksModule = hcl(`
  module "eks" {
    source = "terraform-aws-modules/eks/aws"
    eks_managed_node_group_defaults = { instance_types = ["c5.large"], labels = { shared = "yes" } }
    eks_managed_node_groups = {
      web      = {}
      web-spot = { labels = { own = "yes" }, taints = { any = { key = "spot", value = "true", effect = "NO_SCHEDULE" } } }
      fixed    = { use_name_prefix = false, max_size = 7 }
      off      = { create = false }
    }
  }`);

test("the EKS module's defaults are replaced, not merged", async () => {
  const pools = await poolsIn(eksModule);
  expect(Object.values(pools).map(({ name, maxNodes }) => [name, maxNodes])).toEqual([
    ["web", 3],
    ["web-spot", 3],
    ["fixed", 7],
  ]);
  expect(pools["web-spot"]).toMatchObject({ machines: ["c5.large"], taints: ["spot=true:NoSchedule"] });
  expect(await takers(eksModule, selecting({ shared: "yes" }, TOLERANT))).toEqual(["web", "fixed"]);
});

test("the EKS module adds a suffix to a group's name", async () => {
  expect(await takers(eksModule, selecting({ [NODE_GROUP]: "web" }))).toEqual([]);
  expect(await takers(eksModule, selecting({ [NODE_GROUP]: "fixed" }))).toEqual(["fixed"]);
  const member = node("n", { labels: { [NODE_GROUP]: "web-spot-2025010112000000000000000a" } });
  const pools = await poolsIn({ ...eksModule, "snapshot.yaml": member });
  expect([pools.web.nodes, pools["web-spot"].nodes]).toEqual([[], ["n"]]);
});

const gke = hcl(`
  resource "google_container_cluster" "main" {
    name           = "main"
    location       = "europe-west4"
    node_locations = ["europe-west4-a", "europe-west4-b"]
    initial_node_count = 1
  }
  resource "google_container_node_pool" "gpu" {
    name    = "gpu"
    cluster = google_container_cluster.main.id
    autoscaling { max_node_count = 3 }
    node_config {
      machine_type = "n1-standard-8"
      spot         = true
      guest_accelerator {
        type  = "nvidia-tesla-t4"
        count = 1
      }
    }
  }
  resource "google_container_node_pool" "arm" {
    name    = "arm"
    cluster = google_container_cluster.main.name
    autoscaling { total_max_node_count = 5 }
    node_config { machine_type = "t2a-standard-4" }
  }`);

test("GKE counts nodes in each zone, and has a default pool", async () => {
  const pools = await poolsIn(gke);
  expect(Object.values(pools).map(({ name, maxNodes }) => [name, maxNodes])).toEqual([
    ["default-pool", 2],
    ["gpu", 6],
    ["arm", 5],
  ]);
  expect(pools.gpu.zones).toEqual(["europe-west4-a", "europe-west4-b"]);
});

test.each([
  ["nothing", {}, ["default-pool"]],
  ["a whole core", requesting({ cpu: 1 }), []],
  ["a GPU", requesting({ "nvidia.com/gpu": 1 }), ["gpu"]],
  ["Arm", selecting({ [ARCH]: "arm64" }), ["arm"]],
  ["Spot", selecting({ "cloud.google.com/gke-spot": "true" }, TOLERANT), ["gpu"]],
])("GKE's own taints and tolerations, for a pod that asks for %s", async (_, pod, expected) => {
  expect(await takers(gke, pod)).toEqual(expected);
});

test("AKS names zones after the region, and taints Spot pools", async () => {
  const { system, spot } = await poolsIn(
    hcl(`
      resource "azurerm_kubernetes_cluster" "main" {
        location = "West Europe"
        default_node_pool {
          name       = "system"
          vm_size    = "Standard_D2s_v5"
          node_count = 2
          only_critical_addons_enabled = true
        }
      }
      resource "azurerm_kubernetes_cluster_node_pool" "spot" {
        name                  = "spot"
        kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
        priority              = "Spot"
        zones                 = [1, 2]
        auto_scaling_enabled  = true
        max_count             = 9
      }`),
  );
  expect(system).toMatchObject({ maxNodes: 2, zones: ["0"], taints: ["CriticalAddonsOnly=true:NoSchedule"] });
  expect(spot).toMatchObject({
    maxNodes: 9,
    zones: ["westeurope-1", "westeurope-2"],
    taints: ["kubernetes.azure.com/scalesetpriority=spot:NoSchedule"],
    labels: { agentpool: ["spot"] },
  });
});

const call = (source, rest = "") => `module "m" {\n source = "${source}"\n ${rest}\n}`;

test.each([
  `resource "google_container_cluster" "a" { enable_autopilot = true }`,
  `resource "google_container_cluster" "a" {\n remove_default_node_pool = true\n cluster_autoscaling { enabled = true }\n}`,
  `resource "digitalocean_kubernetes_node_pool" "a" {}`,
  `resource "aws_autoscaling_group" "a" {\n tag { key = "kubernetes.io/cluster/prod" }\n}`,
  call("terraform-google-modules/kubernetes-engine/google//modules/private-cluster"),
  call("Azure/aks/azurerm"),
  call("git::https://example.com/platform.git?ref=v1", "node_groups = {}"),
  call("terraform-aws-modules/eks/aws", "self_managed_node_groups = { a = {} }"),
  call("terraform-aws-modules/eks/aws", "eks_managed_node_groups = data.external.groups.result"),
])("is a pool not understood: %s", async (text) => {
  expect(Object.values(await poolsIn(hcl(text))).map(({ notUnderstood }) => typeof notUnderstood)).toEqual(["string"]);
});

test.each([
  `resource "aws_autoscaling_group" "web" { max_size = 2 }`,
  call("terraform-aws-modules/eks/aws//modules/karpenter"),
  call("aws-ia/eks-blueprints-addons/aws"),
  call("terraform-aws-modules/iam/aws//modules/iam-role-for-service-accounts-eks"),
  call("terraform-google-modules/kubernetes-engine/google//modules/workload-identity"),
])("makes no nodes: %s", async (text) => {
  expect(await poolsIn(hcl(text))).toEqual({});
});
