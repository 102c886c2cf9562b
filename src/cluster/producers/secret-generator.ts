// mittwald's secret generator, which writes random values for an annotation or for one of its own kinds.
import { annotationOf } from "../../kube/resource.ts";
import { listAt } from "../../util/json.ts";
import { keysAt, namedAt, OWN_NAME, pluck, type Producer } from "./product.ts";

const BASIC_AUTH = ["auth", "username", "password"];
const SSH_KEY_PAIR = ["ssh-privatekey", "ssh-publickey"];

const KEYS_BY_TYPE = new Map([
  ["basic-auth", BASIC_AUTH],
  ["ssh-keypair", SSH_KEY_PAIR],
]);

const KEYS_BY_KIND = new Map([
  ["StringSecret", []],
  ["BasicAuth", BASIC_AUTH],
  ["SSHKeyPair", SSH_KEY_PAIR],
]);

const annotatedSecret: Producer = {
  makes: "with mittwald's secret-generator annotations: the keys that they ask for",
  types: ["Secret"],
  products(resource) {
    const read = (key: string): string | undefined => annotationOf(resource, `secret-generator.v1.mittwald.de/${key}`);
    const keys = KEYS_BY_TYPE.get(read("type") ?? "") ?? read("autogenerate")?.split(",");
    return keys ? [namedAt(resource, OWN_NAME, { fills: true, keys })] : [];
  },
};

const ownKinds: Producer = {
  makes: "a Secret of its name, with the keys that it generates and those of `data`",
  types: [...KEYS_BY_KIND.keys()].map((kind) => `${kind}.secretgenerator.mittwald.de`),
  products(resource) {
    const { body, kind } = resource;
    const written = [...keysAt(body, "spec", "data"), ...pluck(listAt(body, "spec", "fields"), "fieldName")];
    return [namedAt(resource, OWN_NAME, { keys: [...written, ...(KEYS_BY_KIND.get(kind) ?? [])] })];
  },
};

export const secretGenerator: readonly Producer[] = [annotatedSecret, ownKinds];
