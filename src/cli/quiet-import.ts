/** A dependency of the Kubernetes client loads `punycode`, of which Node 22 warns; users can do nothing about it. */
export async function importQuietly<Module>(load: () => Promise<Module>): Promise<Module> {
  const before: unknown = Reflect.get(process, "noDeprecation");
  // Plain assignment would throw under --no-deprecation, which makes it read-only.
  Reflect.set(process, "noDeprecation", true);
  try {
    return await load();
  } finally {
    Reflect.set(process, "noDeprecation", before);
  }
}
