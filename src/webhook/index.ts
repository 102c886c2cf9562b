export { findCluster } from "../capture/kubeconfig.ts";
export { startWebhook } from "./serve.ts";
