// Security contexts that contradict themselves or the pod's operating system.
import type { PodSecurityContext, PodSpec, SeccompProfile, SecurityContext } from "../../../kube/api.ts";
import { RELATIVE_PATH } from "../formats.ts";
import { requireDistinct, setAmong, type Site } from "../cursor.ts";

const MAX_ID = 2 ** 31 - 1;
const SYSCTL = /^[a-z0-9]([-_a-z0-9]*[a-z0-9])?$/;
const LINUX_ONLY = ["appArmorProfile", "seLinuxOptions", "seccompProfile", "runAsUser", "runAsGroup"] as const;
const NOT_ON_WINDOWS = "cannot be set for a windows pod";

function checkShared(context: Site<SecurityContext | PodSecurityContext>, os: string | undefined): void {
  context.get("runAsUser").between(0, MAX_ID);
  context.get("runAsGroup").between(0, MAX_ID);
  checkProfile(context.get("seccompProfile"), "seccomp", ["Localhost", "RuntimeDefault", "Unconfined"]);
  checkProfile(context.get("appArmorProfile"), "AppArmor", ["Localhost", "RuntimeDefault", "Unconfined"]);
  if (os === "windows") for (const field of setAmong(context, LINUX_ONLY)) field.forbid(NOT_ON_WINDOWS);
  if (os === "linux") context.get("windowsOptions").forbid("windows options cannot be set for a linux pod");
}

function checkProfile(profile: Site<SeccompProfile>, name: string, types: readonly string[]): void {
  if (!profile.value) return;
  const [type, file] = [profile.get("type"), profile.get("localhostProfile")];
  type.require(`type is required when ${profile.key} is set`).oneOf(types);
  if (type.value === "Localhost") {
    if (file.value === undefined) file.require(`must be set when ${name} type is Localhost`);
    if (name === "seccomp") file.matches(RELATIVE_PATH);
  } else if (file.isSet) {
    file.invalid(`can only be set when ${name} type is Localhost`, {
      reads: [type],
      help: "remove it, or use type Localhost",
    });
  }
}

export function checkContainerSecurity(context: Site<SecurityContext>, pod: Site<PodSpec>): void {
  if (!context.value) return;
  const os = pod.value?.os?.name;
  checkShared(context, os);
  if (os === "windows") {
    const fields = setAmong(context, [
      "capabilities",
      "readOnlyRootFilesystem",
      "privileged",
      "allowPrivilegeEscalation",
      "procMount",
    ]);
    for (const field of fields) field.forbid(NOT_ON_WINDOWS);
  }
  const procMount = context.get("procMount");
  procMount.oneOf(["Default", "Unmasked"]);
  if (procMount.value === "Unmasked" && pod.value?.hostUsers !== false) {
    procMount.invalid("`hostUsers` must be false to use `Unmasked`", {
      reads: [pod.get("hostUsers")],
      since: 33,
      help: "set hostUsers: false on the pod",
    });
  }
  const { allowPrivilegeEscalation, privileged, capabilities } = context.value;
  const grant = privileged
    ? "`privileged` to true"
    : capabilities?.add?.includes("CAP_SYS_ADMIN") && "`capabilities.Add` CAP_SYS_ADMIN";
  if (allowPrivilegeEscalation === false && grant) {
    context.get("allowPrivilegeEscalation").invalid(`cannot set \`allowPrivilegeEscalation\` to false and ${grant}`, {
      as: context,
      quotes: context.value,
      says: `forbids privilege escalation in a container that ${privileged ? "is privileged" : "adds CAP_SYS_ADMIN"}`,
      help: "remove one of the two settings",
    });
  }
}

export function checkPodSecurity(pod: Site<PodSpec>): void {
  const context = pod.get("securityContext");
  const os = pod.get("os");
  if (os.isSet) os.get("name").require().oneOf(["linux", "windows"], { as: os });
  if (pod.value?.shareProcessNamespace && pod.value.hostPID) {
    pod.get("shareProcessNamespace").invalid("ShareProcessNamespace and HostPID cannot both be enabled", {
      as: context.named("shareProcessNamespace"),
      help: "remove one of them",
    });
  }
  if (pod.value?.hostUsers === false) {
    for (const key of ["hostNetwork", "hostPID", "hostIPC"] as const) {
      if (pod.value[key]) pod.get(key).forbid("when `hostUsers` is false", { since: 33 });
    }
  }
  if (!context.value) return;
  checkShared(context, os.value?.name);
  context.get("fsGroup").between(0, MAX_ID);
  for (const group of context.get("supplementalGroups").items()) group.between(0, MAX_ID);
  context.get("fsGroupChangePolicy").oneOfEvenIfEmpty(["Always", "OnRootMismatch"]);
  context.get("supplementalGroupsPolicy").oneOf(["Merge", "Strict"], { since: 33 });
  const sysctls = context
    .get("sysctls")
    .items()
    .map((sysctl) => sysctl.get("name").require());
  requireDistinct(sysctls, "sysctls");
  for (const name of sysctls) {
    if (!name.value) continue;
    if (!name.value.split(/[./]/).every((part) => SYSCTL.test(part))) {
      name.invalid("must have at most 253 characters and match regex", {
        label: "not a sysctl's name",
        help: "write it as in net.core.somaxconn",
      });
    } else if (pod.value?.hostNetwork && /^net[./]/.test(name.value)) {
      name.invalid("may not be specified when 'hostNetwork' is true", {
        help: "set it on the node, or remove hostNetwork",
      });
    }
  }
}
