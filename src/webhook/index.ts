export { findCluster } from "../snapshot/capture/kubeconfig.ts";
export { startWebhook } from "./serve.ts";
