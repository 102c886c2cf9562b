/** The sysctls that a pod may set anywhere, by the minor version that added them. */
const SAFE: readonly (readonly [since: number, names: string])[] = [
  [0, "kernel.shm_rmid_forced ip_local_port_range tcp_syncookies ping_group_range ip_unprivileged_port_start"],
  [27, "ip_local_reserved_ports"],
  [29, "tcp_keepalive_time tcp_keepalive_intvl tcp_keepalive_probes tcp_fin_timeout"],
  [32, "tcp_rmem tcp_wmem"],
  [37, "tcp_slow_start_after_idle tcp_notsent_lowat"],
];

export function isSafeSysctl(name: string, minor: number): boolean {
  return SAFE.some(
    ([since, names]) =>
      minor >= since && names.split(" ").some((safe) => name === (safe.includes(".") ? safe : `net.ipv4.${safe}`)),
  );
}
