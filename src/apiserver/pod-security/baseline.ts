// The baseline Pod Security Standard, in the order in which the API server lists breaches.
import { isUnknown } from "../../kube/unknown.ts";
import { own, textAt } from "../../util/json.ts";
import { containersOf, type Workload } from "../../kube/workload.ts";
import {
  allContexts,
  type Breach,
  breach,
  containerContexts,
  containerScopes,
  type Control,
  isConfined,
  isUserNamespaced,
} from "./control.ts";
import { isSafeSysctl } from "./sysctls.ts";

export const DEFAULT_CAPABILITIES =
  "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT".split(
    " ",
  );
const SELINUX_TYPES = ["", "container_t", "container_init_t", "container_kvm_t"];
const HANDLERS = [
  ["livenessProbe"],
  ["readinessProbe"],
  ["startupProbe"],
  ["lifecycle", "postStart"],
  ["lifecycle", "preStop"],
];

export function addedCapabilities(workload: Workload, allowed: readonly string[]): Breach[] {
  return containerContexts(workload).flatMap((context) =>
    (context.value.capabilities?.add ?? []).flatMap((name, i) =>
      allowed.includes(name) ? [] : breach(context, ["capabilities", "add", i], `adds ${name}`),
    ),
  );
}

export function unconfined(workload: Workload, key: "seccompProfile" | "appArmorProfile"): Breach[] {
  return allContexts(workload).flatMap((context) => {
    const profile = context.value[key];
    return !profile || isConfined(profile.type)
      ? []
      : breach(context, [key, "type"], `sets ${key} to ${profile.type ?? "nothing"}`);
  });
}

export function unmaskedProc(workload: Workload): Breach[] {
  return containerContexts(workload).flatMap((context) =>
    (context.value.procMount ?? "Default") === "Default" ? [] : breach(context, ["procMount"], "unmasks /proc"),
  );
}

function appArmorAnnotations({ annotations }: Workload): Breach[] {
  return Object.entries(annotations)
    .filter(
      ([key, value]) => key.startsWith("container.apparmor.security.beta.kubernetes.io/") && value === "unconfined",
    )
    .map(([key]) => ({ path: [], who: "the pod", does: `has the annotation ${key}: unconfined` }));
}

/** Before 1.19 a profile was chosen by an annotation. */
function seccompAnnotations({ annotations, spec }: Workload): Breach[] {
  const ofContainers = containersOf(spec).map(
    ({ container }) => `container.seccomp.security.alpha.kubernetes.io/${container.name ?? ""}`,
  );
  return ["seccomp.security.alpha.kubernetes.io/pod", ...ofContainers].flatMap((key) => {
    const profile = own(annotations, key) ?? "runtime/default";
    const isAllowed = /^(runtime\/default$|docker\/default$|localhost\/)/.test(profile) || isUnknown(profile);
    return isAllowed ? [] : { path: [], who: "the pod", does: `has the annotation ${key}: ${profile}` };
  });
}

export const BASELINE: readonly Control[] = [
  {
    reason: "forbidden AppArmor profile",
    breaches: (workload) => [...unconfined(workload, "appArmorProfile"), ...appArmorAnnotations(workload)],
  },
  { reason: "non-default capabilities", breaches: (workload) => addedCapabilities(workload, DEFAULT_CAPABILITIES) },
  {
    reason: "host namespaces",
    breaches: ({ spec }) =>
      (["hostNetwork", "hostPID", "hostIPC"] as const)
        .filter((key) => spec[key])
        .map((key) => ({ path: [key], who: "the pod", does: `sets ${key}` })),
  },
  {
    reason: "hostPath volumes",
    breaches: ({ spec: { volumes = [] } }) =>
      volumes.flatMap(({ name = "", hostPath }, i) =>
        hostPath ? { path: ["volumes", i, "hostPath"], who: `volume ${name}`, does: "is a hostPath" } : [],
      ),
  },
  {
    reason: "hostPort",
    breaches: (workload) =>
      containerScopes(workload).flatMap((container) =>
        (container.value.ports ?? []).flatMap(({ hostPort, containerPort }, i) => {
          const port = hostPort ?? (workload.spec.hostNetwork ? containerPort : 0);
          return port
            ? breach(container, ["ports", i, hostPort ? "hostPort" : "containerPort"], `uses host port ${port}`)
            : [];
        }),
      ),
  },
  {
    reason: "probe or lifecycle host",
    breaches: (workload, minor) =>
      (minor < 34 ? [] : containerScopes(workload)).flatMap((container) =>
        HANDLERS.flatMap((handler) => ["httpGet", "tcpSocket"].map((action) => [...handler, action, "host"]))
          .filter((path) => textAt(container.value, ...path))
          .map((path) => breach(container, path, `names a host in its ${path[0] ?? ""}`)),
      ),
  },
  {
    reason: "privileged",
    breaches: (workload) =>
      containerContexts(workload).flatMap((context) =>
        context.value.privileged ? breach(context, ["privileged"], "is privileged") : [],
      ),
  },
  {
    reason: "procMount",
    breaches: (workload, minor) => (isUserNamespaced(workload, minor) ? [] : unmaskedProc(workload)),
  },
  {
    reason: "seLinuxOptions",
    breaches: (workload, minor) =>
      allContexts(workload).flatMap((context) => {
        const { type = "", user, role } = context.value.seLinuxOptions ?? {};
        const isAllowed = SELINUX_TYPES.includes(type) || (minor >= 31 && type === "container_engine_t");
        const keys = [...(isAllowed ? [] : ["type"]), ...(user ? ["user"] : []), ...(role ? ["role"] : [])];
        return keys.map((key) => breach(context, ["seLinuxOptions", key], `sets an SELinux ${key}`));
      }),
  },
  {
    reason: "seccompProfile",
    breaches: (workload, minor) => (minor < 19 ? seccompAnnotations(workload) : unconfined(workload, "seccompProfile")),
  },
  {
    reason: "forbidden sysctls",
    breaches: ({ spec }, minor) =>
      (spec.securityContext?.sysctls ?? []).flatMap(({ name = "" }, i) =>
        isSafeSysctl(name, minor)
          ? []
          : { path: ["securityContext", "sysctls", i, "name"], who: "the pod", does: `sets ${name}` },
      ),
  },
  {
    reason: "hostProcess",
    breaches: (workload) =>
      allContexts(workload).flatMap((context) =>
        context.value.windowsOptions?.hostProcess
          ? breach(context, ["windowsOptions", "hostProcess"], "is a host process")
          : [],
      ),
  },
];
