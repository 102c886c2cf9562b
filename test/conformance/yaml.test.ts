// Compares the YAML reader with kubectl's on mutated files. YAML_FILES and SEED choose how many, and which.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { toolFolder } from "../../scripts/tools.ts";
import { SourceText } from "../../src/yaml/source-text.ts";
import { parseText } from "../../src/yaml/parse.ts";
import { mutated } from "../support/mutate.ts";
import { project } from "../support/project.ts";

const FILES = Number(process.env.YAML_FILES ?? 2000);
const SEED = Number(process.env.SEED ?? 1);

const BODY = `spec:
  replicas: 3
  selector: &labels
    app: web # the name
    tier: "front"
  template:
    labels:
      <<: *labels
      track: 'stable'
    containers:
    - name: web
      image: example.com/web:1.2
      args: [--port, "80", -v]
      resources: {cpu: 0.5, memory: 64Mi}
      command:
        - sh
        - |
          echo one
          echo two
      mode: 0644
      debug: off
    note: >-
      folded
      text
`;

const manifest = (name, body) => `apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: ${name}}\n${body}`;

/** The first object of each file that kubectl could read, by name. */
function readByKubectl(files) {
  const folder = project({ ...files, kubeconfig: "" });
  const args = [
    "--kubeconfig",
    join(folder, "kubeconfig"),
    "patch",
    "--local",
    "--type=merge",
    "--patch={}",
    "-f",
    folder,
    "-o",
    "json",
  ];
  const { stdout } = spawnSync(join(toolFolder("controlPlane"), "kubectl"), args, {
    encoding: "utf8",
    maxBuffer: 1 << 30,
  });
  const objects = stdout.split(/^(?=\{$)/m).map((text) => JSON.parse(text));
  return new Map(objects.map((object) => [object.metadata.name, object]));
}

function readByLinter(text) {
  const [first] = parseText(new SourceText("", text)).documents;
  return first?.document.start === 0 ? JSON.parse(JSON.stringify(first.document.value)) : undefined;
}

test("mutated files are read as kubectl reads them", () => {
  const texts = fc.sample(mutated(BODY), { numRuns: FILES, seed: SEED }).map((body, i) => manifest(`f${i}`, body));
  const real = readByKubectl(Object.fromEntries(texts.map((text, i) => [`f${i}.yaml`, text])));
  const results = texts.map((text, i) => ({ text, kubectl: real.get(`f${i}`), linter: readByLinter(text) }));
  const differing = results.filter(({ kubectl, linter }) => !isDeepStrictEqual(kubectl, linter));
  const refusedWrongly = differing.filter(({ linter }) => !linter);
  const acceptedWrongly = differing.filter(({ kubectl }) => !kubectl);
  const misread = differing.filter(({ kubectl, linter }) => kubectl && linter);
  console.log(
    `${FILES - differing.length} of ${FILES} agree, ${real.size} of them valid; ` +
      `${refusedWrongly.length} refused wrongly, ${acceptedWrongly.length} accepted wrongly, ${misread.length} misread`,
  );
  expect(real.size).toBeGreaterThan(FILES / 4);
  expect(differing.length / FILES).toBeLessThan(0.002);
});
