// What the restricted Pod Security Standard adds to the baseline.
import type { Workload } from "../../kube/workload.ts";
import { addedCapabilities, unconfined, unmaskedProc } from "./baseline.ts";
import { allContexts, breach, containerContexts, type Control, isUserNamespaced } from "./control.ts";

const VOLUME_FIELDS = new Set(
  "name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret".split(" "),
);

/** A control on a Linux feature: it exists from version `since`, and from 1.25 spares Windows pods. */
function onLinux(
  since: number,
  breaches: (workload: Workload) => ReturnType<Control["breaches"]>,
): Control["breaches"] {
  return (workload, minor) =>
    minor < since || (minor >= 25 && workload.spec.os?.name === "windows") ? [] : breaches(workload);
}

export const RESTRICTED: readonly Control[] = [
  {
    reason: "allowPrivilegeEscalation != false",
    breaches: onLinux(8, (workload) =>
      containerContexts(workload)
        .filter(({ value }) => value.allowPrivilegeEscalation !== false)
        .map((context) =>
          breach(context, ["allowPrivilegeEscalation"], "does not set allowPrivilegeEscalation to false", {
            isAbsence: !context.value.allowPrivilegeEscalation,
            fix: { allowPrivilegeEscalation: false },
          }),
        ),
    ),
  },
  {
    reason: "unrestricted capabilities",
    replaces: "non-default capabilities",
    breaches: onLinux(22, (workload) => [
      ...containerContexts(workload)
        .filter(({ value }) => !value.capabilities?.drop?.includes("ALL"))
        .map((context) =>
          breach(context, ["capabilities", "drop"], "does not drop ALL capabilities", {
            isAbsence: true,
            fix: { capabilities: { drop: ["ALL"] } },
          }),
        ),
      ...addedCapabilities(workload, ["NET_BIND_SERVICE"]),
    ]),
  },
  { reason: "procMount", replaces: "procMount", breaches: unmaskedProc },
  {
    reason: "restricted volume types",
    replaces: "hostPath volumes",
    breaches: ({ spec: { volumes = [] } }) =>
      volumes.flatMap((volume, i) => {
        const source = Object.keys(volume).find((key) => !VOLUME_FIELDS.has(key));
        return source
          ? { path: ["volumes", i, source], who: `volume ${volume.name ?? ""}`, does: `is of type ${source}` }
          : [];
      }),
  },
  {
    reason: "runAsNonRoot != true",
    breaches(workload, minor) {
      if (isUserNamespaced(workload, minor)) return [];
      const refusing = allContexts(workload).filter(({ value }) => value.runAsNonRoot === false);
      if (refusing.length > 0)
        return refusing.map((context) => breach(context, ["runAsNonRoot"], "sets runAsNonRoot to false"));
      return containerContexts(workload)
        .filter(({ value }) => !(value.runAsNonRoot ?? workload.spec.securityContext?.runAsNonRoot))
        .map((context) =>
          breach(context, ["runAsNonRoot"], "does not set runAsNonRoot", {
            isAbsence: true,
            fix: { runAsNonRoot: true },
          }),
        );
    },
  },
  {
    reason: "runAsUser=0",
    breaches: (workload, minor) =>
      (minor < 23 || isUserNamespaced(workload, minor) ? [] : allContexts(workload))
        .filter(({ value }) => value.runAsUser === 0)
        .map((context) => breach(context, ["runAsUser"], "runs as user 0")),
  },
  {
    reason: "seccompProfile",
    replaces: "seccompProfile",
    breaches: onLinux(19, (workload) => [
      ...unconfined(workload, "seccompProfile"),
      ...containerContexts(workload)
        .filter(({ value }) => !(value.seccompProfile ?? workload.spec.securityContext?.seccompProfile))
        .map((context) =>
          breach(context, ["seccompProfile"], "has no seccompProfile", {
            isAbsence: true,
            fix: { seccompProfile: { type: "RuntimeDefault" } },
          }),
        ),
    ]),
  },
];
