// PROPERTY_RUNS raises the number of cases, and SEED picks others.
import fc from "fast-check";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { explain, lint, UsageError } from "../../src/index.ts";
import { mutated } from "../support/mutate.ts";
import { container, deployment, node } from "../support/objects.ts";
import { project, writeFiles } from "../support/project.ts";
import { CONFIG, ENCODED_VALUE, MANIFESTS, SECRET_VALUE, SNAPSHOT } from "./sample.ts";

const RUN = { numRuns: Number(process.env.PROPERTY_RUNS ?? 150), seed: Number(process.env.SEED ?? 1) };
const INPUT = { paths: ["app.yaml"], snapshot: ["snapshot.yaml"] };
const SAMPLE = { "app.yaml": MANIFESTS, "snapshot.yaml": SNAPSHOT, ".k8s-placement-lint.yaml": CONFIG };

const asYaml = (value) =>
  [value]
    .flat()
    .map((document) => dump(document, { noRefs: true }))
    .join("---\n");
const asJson = (value, indent) =>
  [value]
    .flat()
    .map((document) => JSON.stringify(document, undefined, indent))
    .join("\n");

function pathsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [[key], ...pathsIn(child).map((path) => [key, ...path])]);
}

const ODD_VALUES = [
  undefined,
  null,
  "",
  "x",
  "${X}",
  "constructor",
  0,
  -1,
  1e9,
  0.5,
  true,
  [],
  [null],
  [{}],
  {},
  { a: {} },
];

/** The value with up to three fields removed or given an odd value. */
function withOddFields(value) {
  const change = fc.tuple(fc.noBias(fc.constantFrom(...pathsIn(value))), fc.constantFrom(...ODD_VALUES));
  return fc.array(change, { minLength: 1, maxLength: 3 }).map((changes) => {
    const copy = JSON.parse(JSON.stringify(value));
    for (const [path, odd] of changes) {
      const owner = path.slice(0, -1).reduce((inner, key) => inner?.[key], copy);
      if (typeof owner === "object" && owner !== null) owner[path.at(-1)] = structuredClone(odd);
    }
    return asYaml(JSON.parse(JSON.stringify(copy)));
  });
}

test.each(Object.keys(SAMPLE))("no mutation of %s crashes the linter or prints a Secret's value", async (file) => {
  const cwd = project(SAMPLE);
  const value = SAMPLE[file];
  const secrets = asYaml([value].flat().filter(({ kind }) => kind === "Secret"));
  const texts = [asYaml(value), asJson(value), asJson(value, 2), ...(secrets ? [secrets] : [])];
  const property = fc.asyncProperty(
    fc.oneof({ arbitrary: withOddFields(value), weight: 4 }, ...texts.map(mutated)),
    async (text) => {
      writeFiles(cwd, { [file]: text });
      const output = await Promise.all([lint({ cwd, ...INPUT }), explain({ cwd, ...INPUT })]).then(
        JSON.stringify,
        (error) => {
          if (!(error instanceof UsageError) || file === "app.yaml") throw error;
          return error.message;
        },
      );
      expect(output).not.toContain(SECRET_VALUE.slice(2, -2));
      expect(output).not.toContain(ENCODED_VALUE.slice(2, -4));
    },
  );
  await fc.assert(property, RUN);
});

function shuffledKeys(value, random) {
  if (Array.isArray(value)) return value.map((item) => shuffledKeys(item, random));
  if (typeof value !== "object") return value;
  const ranked = Object.entries(value).map(([key, child]) => [random.next().value, key, shuffledKeys(child, random)]);
  return Object.fromEntries(ranked.sort(([a], [b]) => a - b).map(([, key, child]) => [key, child]));
}

test("reordering keys, or converting YAML to JSON, changes no finding", async () => {
  const cwd = project(SAMPLE);
  const essence = async () =>
    (await lint({ cwd, ...INPUT })).findings
      .map(({ fingerprint, severity, message, kubernetes }) => [fingerprint, severity, message, kubernetes])
      .sort();
  const expected = await essence();
  expect(expected.length).toBeGreaterThan(2);
  const property = fc.asyncProperty(
    fc.infiniteStream(fc.noBias(fc.nat())),
    fc.constantFrom(asYaml, asJson),
    async (random, write) => {
      writeFiles(cwd, {
        "app.yaml": write(shuffledKeys(MANIFESTS, random)),
        "snapshot.yaml": write(shuffledKeys(SNAPSHOT, random)),
      });
      expect(await essence()).toEqual(expected);
    },
  );
  await fc.assert(property, { ...RUN, numRuns: RUN.numRuns / 5 });
});

test("a further node or toleration never makes a plain pod unschedulable", async () => {
  const [key, value] = [fc.constantFrom("a", "b"), fc.constantFrom("1", "2")];
  const labels = fc.dictionary(key, value, { noNullPrototype: true });
  const taint = fc.record({ key, value, effect: fc.constantFrom("NoSchedule", "NoExecute", "PreferNoSchedule") });
  const cpu = fc.record({ cpu: fc.constantFrom("1", "2", "4") });
  const nodeFields = fc.record({ labels, taints: fc.array(taint, { maxLength: 1 }), allocatable: cpu });
  const cwd = project({});
  let schedulable = 0;

  async function verdict(nodes, podSpec) {
    writeFiles(cwd, {
      "app.yaml": deployment("web", podSpec),
      "snapshot.yaml": nodes.map((fields, i) => node(`n${i}`, fields)),
    });
    return (await explain({ cwd, ...INPUT })).workloads[0].verdict;
  }

  const nodeList = fc.array(nodeFields, { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(
    nodeList,
    labels,
    cpu,
    nodeFields,
    taint,
    async (nodes, nodeSelector, requests, newNode, toleration) => {
      const podSpec = { nodeSelector, containers: [container({ resources: { requests } })] };
      if ((await verdict(nodes, podSpec)) !== "schedulable") return;
      schedulable++;
      expect(await verdict([...nodes, newNode], podSpec)).toBe("schedulable");
      expect(await verdict(nodes, { ...podSpec, tolerations: [toleration] })).toBe("schedulable");
    },
  );
  await fc.assert(property, RUN);
  expect(schedulable).toBeGreaterThan(RUN.numRuns / 10);
});
