export { capture } from "./capture.ts";
export { checkWritable, formatCapture, writeAtomically } from "./file.ts";
export { findCluster } from "./kubeconfig.ts";
