// The values that an Application gives a chart.
import { join } from "node:path";
import { isObject, listAt, objectAt, textAt, textsAt, valueAt } from "../../util/json.ts";
import { childOf, type Field } from "../../kube/resource.ts";
import { isUnknown } from "../../kube/unknown.ts";
import type { LoadContext } from "../context.ts";
import { locateSource } from "../applications/locate.ts";
import {
  embeddedValues,
  inlineValues,
  joinValues,
  NO_VALUES,
  readValues,
  typedValue,
  UNSEEN_VALUES,
  type Values,
  withValue,
} from "../helm/values.ts";
import type { ApplicationSource } from "./application.ts";

/** `chart` is absent for a remote one, whose own values files cannot be read. */
export function valuesOf(
  { spec, at }: ApplicationSource,
  sources: readonly ApplicationSource[],
  chart: { readonly path: string; readonly top: string } | undefined,
  context: LoadContext,
): Values {
  const helm = objectAt(spec, "helm");
  const field = childOf(at, "helm");
  const mayBeMissing = helm.ignoreMissingValueFiles === true;

  function file(written: string, place: Field): Values {
    const [, ref, rest = ""] = /^\$([\w-]+)\/(.*)/.exec(written) ?? [];
    const lender = sources.find((source) => ref !== undefined && textAt(source.spec, "ref") === ref);
    if (lender) {
      const found = locateSource({ ...lender.reference, path: rest, at: place }, context, "file");
      if (found.path !== undefined) return readValues(found.path, place, context);
      if (found.problem.rule === "unchecked") return UNSEEN_VALUES;
      return mayBeMissing ? NO_VALUES : { ...UNSEEN_VALUES, problems: [found.problem] };
    }
    if (!chart || /:\/\/|\*/.test(written) || isUnknown(written)) return UNSEEN_VALUES;
    const path = context.workspace.resolve(written.startsWith("/") ? chart.top : chart.path, join(".", written));
    if (context.workspace.kindOf(path) === "missing" && mayBeMissing) return NO_VALUES;
    context.workspace.admit(chart.top, chart.path);
    return readValues(path, place, context);
  }

  const inline = isObject(helm.valuesObject)
    ? inlineValues(helm.valuesObject, childOf(field, "valuesObject"))
    : embeddedValues(textAt(helm, "values") ?? "", childOf(field, "values"), context);
  const files = textsAt(helm, "valueFiles").map((written, i) => file(written, childOf(field, "valueFiles", i)));
  const set = (values: Values, key: string, read: (entry: unknown) => unknown): Values =>
    listAt(helm, key).reduce<Values>(
      (under, entry, i) => withValue(under, textAt(entry, "name") ?? "", read(entry), childOf(field, key, i, "value")),
      values,
    );
  const withParameters = set(joinValues([...files, inline]), "parameters", (entry) => {
    const text = textAt(entry, "value") ?? "";
    return valueAt(entry, "forceString") === true ? text : typedValue(text);
  });
  return set(withParameters, "fileParameters", () => "${file}");
}
