// ConfigMaps and Secrets. No fault here may quote a value.
import type { ConfigMap, Secret } from "../../../kube/api.ts";
import type { Labels } from "../../../kube/selector.ts";
import { isUnknown } from "../../../kube/unknown.ts";
import { CONFIG_KEY } from "../formats.ts";
import type { Site } from "../cursor.ts";

const MAX_BYTES = 1024 * 1024;

function checkKeys(plain: Site<Labels>, encoded: Site<Labels>, as?: Site<unknown>): void {
  let bytes = 0;
  for (const [map, encoding] of [
    [plain, "utf8"],
    [encoded, "base64"],
  ] as const) {
    for (const entry of map.entries()) {
      entry.matches(CONFIG_KEY, { isKey: true, as: as?.element(String(entry.key)) });
      // Encryption makes a value longer than it is.
      if (!entry.value?.startsWith("ENC[")) bytes += Buffer.byteLength(entry.value ?? "", encoding);
    }
  }
  if (bytes <= MAX_BYTES) return;
  (plain.isSet ? plain : encoded).report("Too long", `may not be more than ${MAX_BYTES} bytes`, {
    as,
    says: `holds ${bytes} bytes, and the limit is 1 MiB`,
    help: "split it, or put the data in the image or on a volume",
  });
}

export function checkConfigMap(configMap: Site<ConfigMap>): void {
  const [data, binary] = [configMap.get("data"), configMap.get("binaryData")];
  checkKeys(data, binary);
  for (const entry of binary.entries()) {
    const twin = data.entry(String(entry.key));
    if (twin.value !== undefined)
      twin.invalid("duplicate of key present in binaryData", { isKey: true, help: "keep one of the two" });
  }
}

const NEEDED_KEYS = new Map([
  ["kubernetes.io/tls", ["tls.crt", "tls.key"]],
  ["kubernetes.io/dockerconfigjson", [".dockerconfigjson"]],
  ["kubernetes.io/dockercfg", [".dockercfg"]],
  ["kubernetes.io/ssh-auth", ["ssh-privatekey"]],
]);

export function checkSecret(secret: Site<Secret>): void {
  const [plain, data, type] = [secret.get("stringData"), secret.get("data"), secret.get("type")];
  checkKeys(plain, data, data);
  const entryOf = (key: string): Site<string> => (plain.entry(key).value === undefined ? data : plain).entry(key);
  const lacks = (key: string): boolean => entryOf(key).value === undefined;
  const missing = (key: string, what = key): void => {
    if ([...plain.entries(), ...data.entries()].some((entry) => isUnknown(String(entry.key)))) {
      secret.skip();
      return;
    }
    type.report("Required value", "", {
      as: data.element(key),
      reads: [plain, data],
      isNewOnly: true,
      says: `is of type ${type.value ?? ""} and has no key ${what}`,
      label: `needs ${what}`,
      help: "add the key, or use type Opaque",
    });
  };
  for (const key of NEEDED_KEYS.get(type.value ?? "") ?? []) {
    const entry = entryOf(key);
    if (lacks(key)) missing(key);
    else if (key.startsWith(".docker") && !isJsonObject(entry.value ?? "", entry.parent === data)) {
      entry.invalid("", {
        as: data.element(key),
        says: `has a ${key} that is not JSON`,
        label: "not JSON",
        help: "make it with kubectl create secret docker-registry",
      });
    }
  }
  if (type.value === "kubernetes.io/basic-auth" && lacks("username") && lacks("password"))
    missing("username", "username or password");
  if (type.value === "kubernetes.io/service-account-token") {
    secret
      .get("metadata")
      .get("annotations")
      .entry("kubernetes.io/service-account.name")
      .require("", { help: "name the ServiceAccount in that annotation" });
  }
}

function isJsonObject(text: string, isEncoded: boolean): boolean {
  const decoded = isEncoded ? Buffer.from(text, "base64").toString() : text;
  try {
    return typeof JSON.parse(decoded) === "object";
  } catch {
    return isUnknown(decoded);
  }
}
