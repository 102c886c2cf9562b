import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { dump } from "js-yaml";
import { onTestFinished } from "vitest";
import { lint } from "../../src/index.ts";

/** Text and bytes are written as they are, an object as YAML, and a list as a document for each item. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    const documents = () => [content].flat().map((object) => dump(object, { noRefs: true, skipInvalid: true }));
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), isRaw ? content : documents().join("---\n"));
  }
}

/** A folder with these files, removed when the test ends. */
export function project(files) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "placement-lint-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

/** Lints these files. One named snapshot.yaml is the snapshot. */
export function lintFiles(files, options = {}) {
  return lint({ cwd: project(files), snapshot: "snapshot.yaml" in files ? ["snapshot.yaml"] : [], ...options });
}

/** Each finding as `severity rule Kind/name`. */
export function brief({ findings }) {
  return findings.map(({ severity, rule, resource }) =>
    [severity, rule, ...(resource ? [`${resource.kind}/${resource.name}`] : [])].join(" "),
  );
}
