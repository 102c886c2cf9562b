// Runs the example on each rule's page and compares the report shown there. `npm run docs` rewrites the reports.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pretty } from "../src/report/pretty.ts";
import { RULES } from "../src/rules/index.ts";
import { REPOSITORY } from "./support/bundle.ts";
import { commitAll } from "./support/git.ts";
import { project, writeFiles } from "./support/project.ts";
import { lint } from "../src/index.ts";

// A file is a fenced block whose first line is a comment with its name. One under base/ is that file before the change.
const FILE = /^```(?:yaml|hcl)\n(# (\S+)\n[^]*?)^```$/gm;
const REPORT = /^```text\n[^]*?^```$/m;

test.each(RULES.map(({ id }) => id))("the example of %s gives the report on its page", async (id) => {
  const path = join(REPOSITORY, "docs/rules", `${id}.md`);
  const page = readFileSync(path, "utf8");
  const files = [...page.matchAll(FILE)].map(([, text, name]) => [name, text]);
  const before = files
    .filter(([name]) => name.startsWith("base/"))
    .map(([name, text]) => [name.slice(5), text.replace("base/", "")]);
  const after = Object.fromEntries(files.filter(([name]) => !name.startsWith("base/")));
  const cwd = project({ ...after, ...Object.fromEntries(before) });
  if (before.length > 0) commitAll(cwd);
  writeFiles(cwd, after);

  const snapshot = "snapshot.yaml" in after ? ["snapshot.yaml"] : [];
  const without = [...page.matchAll(/`--without (\S+=\S+)`/g)].map(([, selector]) => selector);
  const report = await lint({ cwd, snapshot, without, base: before.length > 0 ? "HEAD" : undefined });

  expect(new Set(report.findings.map(({ rule }) => rule))).toEqual(new Set([id]));
  const findings = pretty(report, { rules: RULES, verbose: true }).split("\n\n").slice(0, -1).join("\n\n");
  expect(page).toMatch(REPORT);
  await expect(page.replace(REPORT, () => "```text\n" + findings + "\n```")).toMatchFileSnapshot(path);
});
