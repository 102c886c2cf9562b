// A secretGenerator's literals and files, damaged, through the real kustomize.
import fc from "fast-check";
import { expect, it } from "vitest";
import { envKey } from "../support/changes.ts";
import { deployment } from "../support/objects.ts";
import { damaged, MARKER } from "../support/planted-secrets.ts";
import { lintFiles } from "../support/project.ts";

const FILES = {
  "kustomization.yaml": `resources:\n  - web.yaml\nsecretGenerator:\n  - name: login\n    envs: [a.env]\n    files: [key]\n    literals:\n      - A=${MARKER}\n      - B=${MARKER}: x\n      - ${MARKER}1=\n`,
  "a.env": `#\n#\n#\n#\nKEY="first\n${MARKER}2\n${MARKER}3==\nlast"\nOTHER=${MARKER}\n`,
  key: MARKER,
  "web.yaml": deployment("web", envKey("login", "GONE", "secretKeyRef")),
};

it.each([
  ["kustomization.yaml", FILES],
  ["a.env", FILES],
  ["a.env", { ...FILES, "a.env": FILES["a.env"].replace('last"', "last") }],
])("no damage to %s gets a value printed", async (file, files) => {
  await fc.assert(
    fc.asyncProperty(damaged(files[file]), async (text) => {
      const report = await lintFiles({ ...files, [file]: text });
      expect(report.findings).not.toEqual([]);
      expect(JSON.stringify(report)).not.toContain(MARKER);
    }),
    { seed: 7, numRuns: 40 },
  );
});
