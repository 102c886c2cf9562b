// Plants a marker wherever a Secret's value can stand, damages the file, and looks for the marker in every format.
import fc from "fast-check";
import { expect, it } from "vitest";
import { FORMATS } from "../../src/report/index.ts";
import { RULES } from "../../src/rules/index.ts";
import { damaged, MARKER, PLACES } from "../support/planted-secrets.ts";
import { lintFiles } from "../support/project.ts";

it.each(Object.keys(PLACES))("no damage to %s gets it printed", async (place) => {
  const formats = await Promise.all(Object.values(FORMATS).map((load) => load()));
  let findings = 0;
  await fc.assert(
    fc.asyncProperty(damaged(PLACES[place]), async (text) => {
      const report = await lintFiles({ "a.yaml": text });
      findings += report.findings.length;
      for (const format of formats) expect(format(report, { rules: RULES, verbose: true })).not.toContain(MARKER);
    }),
    { seed: 7, numRuns: 120 },
  );
  expect(findings).toBeGreaterThan(20);
});
