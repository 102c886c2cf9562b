// The CSI drivers that serve the in-tree volume plugins, from k8s.io/csi-translation-lib/plugins.

export const MIGRATED_PLUGINS = [
  { field: "awsElasticBlockStore", plugin: "kubernetes.io/aws-ebs", driver: "ebs.csi.aws.com" },
  { field: "gcePersistentDisk", plugin: "kubernetes.io/gce-pd", driver: "pd.csi.storage.gke.io" },
  { field: "azureDisk", plugin: "kubernetes.io/azure-disk", driver: "disk.csi.azure.com" },
  { field: "azureFile", plugin: "kubernetes.io/azure-file", driver: "file.csi.azure.com" },
  { field: "cinder", plugin: "kubernetes.io/cinder", driver: "cinder.csi.openstack.org" },
  { field: "vsphereVolume", plugin: "kubernetes.io/vsphere-volume", driver: "csi.vsphere.vmware.com" },
] as const;

/** What serves a StorageClass's provisioner: its CSI driver if it is an in-tree name, else itself. */
export function driverOf(provisioner: string): string {
  return MIGRATED_PLUGINS.find(({ plugin }) => plugin === provisioner)?.driver ?? provisioner;
}
