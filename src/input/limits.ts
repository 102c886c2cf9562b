// Set well above what users bring, so that hostile input is refused quickly. docs/limits.md lists them.
const MIB = 1024 * 1024;

export const LIMITS = {
  manifestBytes: 64 * MIB,
  /** V8 cannot hold a longer string. */
  snapshotBytes: 500 * MIB,
  nesting: 200,
  /** Values that aliases may add to one document. */
  aliasExpansion: 500_000,
  renderSeconds: 120,
} as const;

export function formatBytes(bytes: number): string {
  return `${Math.round(bytes / MIB)} MiB`;
}
