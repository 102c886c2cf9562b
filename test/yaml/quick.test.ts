import fc from "fast-check";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { quickParse } from "../../src/yaml/quick.ts";
import { refuseAsKubectl } from "../../src/yaml/quirks.ts";
import { buildTree } from "../../src/yaml/tree.ts";
import { repeatedKeys, valueOf } from "../../src/yaml/values.ts";
import { mutated } from "../support/mutate.ts";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 5000);

const SAMPLE = `# A comment
kind: Sample
metadata:
  name: web # the name
  labels: {app: web, tier: "front"}

  empty:
spec:
  containers:
  - name: web
    image: example.com/web:1.2
    args: [--port, "80", -v, [], {}]
    command:
      - sh -c
      -   'true'
      - |
        echo one

          # echo two
    # A comment between keys
    mode: 0644
  -   debug: off
      note: |-
        a: b
  replicas: -3
last: a#b
`;

/** Returns whether the quick parser took it. */
function expectSameAsFullParser(text) {
  const quick = quickParse(text);
  if (!quick) return false;
  const tree = buildTree(text);
  refuseAsKubectl(text, tree);
  expect([quick, [...repeatedKeys(tree)]]).toEqual([valueOf(tree), []]);
  return true;
}

test("it takes the plain style, with either line end", () => {
  expect(expectSameAsFullParser(SAMPLE)).toBe(true);
  expect(expectSameAsFullParser(SAMPLE.replaceAll("\n", "\r\n"))).toBe(true);
});

test("whatever it takes of a mutated file, it reads as the full parser does", () => {
  let taken = 0;
  fc.assert(
    fc.property(mutated(SAMPLE), (text) => void (taken += Number(expectSameAsFullParser(text)))),
    { seed: 1, numRuns: RUNS },
  );
  expect(taken).toBeGreaterThan(RUNS / 10);
});

test("and of any line of YAML's own characters", () => {
  const line = fc.string({ unit: fc.constantFrom(..."ab1 :#-'\"[]{},|.\n", ": ", "\n  ", "- "), maxLength: 12 });
  const documents = fc
    .tuple(line, fc.boolean())
    .map(([text, isDumped]) => (isDumped ? dump({ k: [text] }) : `k: ${text}`));
  fc.assert(
    fc.property(documents, (text) => void expectSameAsFullParser(text)),
    { seed: 1, numRuns: RUNS },
  );
});
