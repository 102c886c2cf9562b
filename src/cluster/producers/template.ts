// Producers that are only a row of text, as the config file's are.
import { asText, isList, type Path, valueAt } from "../../util/json.ts";
import type { Resource } from "../../kube/resource.ts";
import type { ProducerConfig } from "../../model/settings.ts";
import { namedAt, OWN_NAME, type Producer, type Traits } from "./product.ts";

const FIELD = /\{([\w.-]+)\}/;

export function templated({ kind, creates, name, namespace, keys }: ProducerConfig, traits: Traits = {}): Producer {
  return {
    makes: `${creates} \`${name}\``,
    types: [kind],
    *products(resource) {
      const texts = (template: string): string[] => expand(template, resource).map(({ text }) => text);
      const written = namespace === undefined ? [] : texts(namespace);
      for (const { text, path } of expand(name, resource)) {
        for (const where of written.length > 0 ? written : [resource.namespace]) {
          yield namedAt(resource, path, {
            ...traits,
            type: creates,
            name: text,
            namespace: where,
            keys: keys?.flatMap(texts),
          });
        }
      }
    },
  };
}

interface Text {
  readonly text: string;
  readonly path: Path;
}

/** Fills in each `{a.b}`. A path through a list gives a text for each item, and an absent field gives none. */
function expand(template: string, resource: Resource): Text[] {
  const match = FIELD.exec(template);
  if (!match) return [{ text: template, path: OWN_NAME }];
  const [whole, field = ""] = match;
  const values =
    field === "metadata.namespace"
      ? [{ text: resource.namespace ?? "", path: OWN_NAME }]
      : textsAlong(resource.body, field.split("."), []);
  const rests = expand(template.slice(match.index + whole.length), resource);
  const start = template.slice(0, match.index);
  return values.flatMap(({ text, path }) => rests.map((rest) => ({ text: start + text + rest.text, path })));
}

function textsAlong(value: unknown, steps: readonly string[], path: Path): Text[] {
  if (isList(value)) return value.flatMap((item, i) => textsAlong(item, steps, [...path, i]));
  const [step, ...rest] = steps;
  if (step !== undefined) return textsAlong(valueAt(value, step), rest, [...path, step]);
  const text = asText(value);
  return text ? [{ text, path }] : [];
}
