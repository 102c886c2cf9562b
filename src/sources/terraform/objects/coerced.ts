import { own } from "../../../util/json.ts";
import { apiSchema, type TypeName } from "../../../kube/schema.ts";
import { knownBool, knownNumber, knownText, list, object, scalar, type Value } from "../eval/value.ts";

/** Terraform converts between strings, numbers and booleans wherever it knows the type. */
export function coerced(value: Value, type: TypeName): Value {
  const { at } = value;
  if (value.kind === "list") {
    return type.startsWith("[]")
      ? list(
          value.items.map((item) => coerced(item, type.slice(2))),
          at,
          value.rest,
        )
      : value;
  }
  if (value.kind === "object") {
    const typeOf = (key: string): TypeName =>
      type.startsWith("{}") ? type.slice(2) : (own(own(apiSchema.types, type), key) ?? "any");
    const entries = [...value.entries]
      .filter(([, child]) => child.value.kind !== "null")
      .map(([key, child]) => [key, { ...child, value: coerced(child.value, typeOf(key)) }] as const);
    return object(entries, at, value.rest);
  }
  const isNumeric = /^(int32|int64|number)$/.test(type);
  const result =
    type === "string"
      ? knownText(value)
      : type === "boolean"
        ? knownBool(value)
        : isNumeric
          ? knownNumber(value)
          : undefined;
  return result === undefined ? value : { ...scalar(result, at), from: value.from };
}
