// Talos Linux, from DefaultPodSecurityAdmissionControlConfig in pkg/machinery/config/types/k8s/admission_control.go.
import type { Platform } from "./platform.ts";

export const talos: Platform = {
  name: "talos",
  title: "Talos",
  isShownBy: ({ body }) => body.status?.nodeInfo?.osImage?.startsWith("Talos") ?? false,
  defaultPodSecurity: (namespace) => (namespace === "kube-system" ? undefined : "baseline"),
};
