// The one place where outside data becomes typed. It repairs in place, so what it returns always fits the type.
import { getOrCreate } from "../util/collections.ts";
import { isList, isObject, type JsonObject, own, type Path } from "../util/json.ts";
import { isQuantity } from "./quantity.ts";
import { apiSchema, type TypeName } from "./schema.ts";
import { isUnknown } from "./unknown.ts";

export interface DecodeProblem {
  readonly problem: "unknown-field" | "wrong-type" | "wrong-format";
  readonly path: Path;
  /** The type of the field; for an unknown field, of the object that holds it. */
  readonly type: TypeName;
  /** What stood there. It may be a Secret's value: see `isSensitive`. */
  readonly value: unknown;
}

export interface Decoded {
  readonly problems: DecodeProblem[];
  /** Fields that held a placeholder in place of a value of their type, and now read as absent. */
  readonly unknown: Path[];
  /** Fields that were written with no value. They read as absent, but for the keys of a ConfigMap or Secret. */
  readonly nulls: Path[];
}

interface Walk extends Decoded {
  readonly path: (string | number)[];
}

/** Returns the value to keep, or undefined to drop it. */
type Decoder = (value: unknown, walk: Walk) => unknown;

/** Makes `value` fit `type`, dropping what does not, and says what was dropped. */
export function decode(value: JsonObject, type: TypeName, at: Path = []): Decoded {
  const walk: Walk = { problems: [], unknown: [], nulls: [], path: [...at] };
  decoderFor(type)(value, walk);
  return walk;
}

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

const isText = (value: unknown): value is string => typeof value === "string";
const isInt32 = (value: unknown): boolean => typeof value === "number" && (value | 0) === value;

function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, "");
  return joined.length % 4 === 0 && BASE64.test(joined);
}

const SCALARS: Record<TypeName, (value: unknown) => boolean> = {
  any: () => true,
  string: isText,
  boolean: (value) => typeof value === "boolean",
  int32: isInt32,
  int64: Number.isInteger,
  number: Number.isFinite,
  "int-or-string": (value) => isText(value) || isInt32(value),
  quantity: (value) => (isText(value) || typeof value === "number") && isQuantity(value),
  bytes: (value) => isText(value) && isBase64(value),
  time: (value) => isText(value) && RFC_3339.test(value),
};
const WRITTEN_AS_TEXT = new Set(["quantity", "bytes", "time"]);

/** Whether a value that is not a list or an object can be of the type. */
export function fitsScalar(value: unknown, type: TypeName): boolean {
  return own(SCALARS, type)?.(value) ?? false;
}

const decodeText: Decoder = (value, walk) => (isText(value) ? value : reject(value, "string", walk));

const decoders = new Map<TypeName, Decoder>([["string", decodeText]]);

function decoderFor(type: TypeName): Decoder {
  return getOrCreate(decoders, type, newDecoder);
}

function newDecoder(type: TypeName): Decoder {
  if (type.startsWith("[]")) return listDecoder(type);
  if (type.startsWith("{}")) return mapDecoder(type);
  const fits = SCALARS[type];
  return fits ? (value, walk) => (fits(value) ? value : reject(value, type, walk)) : structDecoder(type);
}

/** For one object. Each costs a search for its cause and its line, and nobody reads more. */
export const MOST_PROBLEMS = 200;

function record({ problems }: Walk, problem: DecodeProblem): void {
  if (problems.length < MOST_PROBLEMS) problems.push(problem);
}

function reject(value: unknown, type: TypeName, walk: Walk): unknown {
  const path = [...walk.path];
  if (isText(value) && isUnknown(value)) {
    // The key of an encrypted or templated Secret value is still known.
    if (type === "bytes") return value;
    walk.unknown.push(path);
    return undefined;
  }
  // Go also reads bytes from a list of numbers.
  if (type === "bytes" && isList(value) && value.every(isInt32))
    return Buffer.from(value as number[]).toString("base64");
  const problem = isText(value) && WRITTEN_AS_TEXT.has(type) ? "wrong-format" : "wrong-type";
  record(walk, { problem, path, type, value });
  // Keeping the key spares its readers a second finding for the same cause.
  if (type !== "string" && type !== "bytes") return undefined;
  return isText(value) || typeof value === "number" || typeof value === "boolean" ? String(value) : "";
}

const KEY_HOLDERS = new Set<unknown>(["data", "stringData", "binaryData"]);

/** `kubectl apply` drops a key that has no value, and a create or a server-side apply stores it as empty. */
function decodeNull({ path, nulls }: Walk): unknown {
  nulls.push([...path]);
  return path.length === 2 && KEY_HOLDERS.has(path[0]) ? "" : undefined;
}

function decodeField(owner: JsonObject, key: string, value: unknown, decoder: Decoder, walk: Walk): void {
  walk.path.push(key);
  const kept = value === null ? decodeNull(walk) : value === undefined ? undefined : decoder(value, walk);
  walk.path.pop();
  if (kept === undefined) Reflect.deleteProperty(owner, key);
  else if (kept !== value) owner[key] = kept;
}

function structDecoder(type: TypeName): Decoder {
  // Built on first use: most of the API is never met.
  let fields: Map<string, Decoder> | undefined;
  return (value, walk) => {
    if (!isObject(value)) return reject(value, type, walk);
    fields ??= new Map(Object.entries(apiSchema.types[type] ?? {}).map(([key, field]) => [key, decoderFor(field)]));
    for (const key in value) {
      const field = value[key];
      const decoder = fields.get(key);
      if (decoder) {
        // Most fields are text, and a large snapshot has millions.
        if (decoder !== decodeText || typeof field !== "string") decodeField(value, key, field, decoder, walk);
        continue;
      }
      record(walk, { problem: "unknown-field", path: [...walk.path, key], type, value: field });
      Reflect.deleteProperty(value, key);
    }
    return value;
  };
}

function mapDecoder(type: TypeName): Decoder {
  const entry = decoderFor(type.slice(2));
  return (value, walk) => {
    if (!isObject(value)) return reject(value, type, walk);
    for (const key in value) {
      const field = value[key];
      if (entry !== decodeText || typeof field !== "string") decodeField(value, key, field, entry, walk);
    }
    return value;
  };
}

function listDecoder(type: TypeName): Decoder {
  const itemType = type.slice(2);
  const item = decoderFor(itemType);
  return (value, walk) => {
    if (!isList(value)) return reject(value, type, walk);
    for (let i = 0; i < value.length; i++) {
      walk.path.push(i);
      // A bad item becomes Go's zero value, as null does, so that later items keep their index.
      value[i] = (value[i] === null ? undefined : item(value[i], walk)) ?? zeroOf(itemType);
      walk.path.pop();
    }
    return value;
  };
}

function zeroOf(type: TypeName): unknown {
  if (type.startsWith("[]")) return [];
  if (!(type in SCALARS)) return {};
  return type.startsWith("int") ? 0 : "";
}
