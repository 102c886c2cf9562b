// What a control plane decided, as files that the linter can be run on.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const SNAPSHOT = "snapshot.yaml";
export const WORKLOADS = "workloads.json";
const VERDICTS = "verdicts.json";

export function isRecorded(folder) {
  return existsSync(join(folder, VERDICTS));
}

export function record(folder, { snapshot, workloads, verdicts }) {
  const asList = (items) => ({ apiVersion: "v1", kind: "List", items });
  const files = { [SNAPSHOT]: asList(snapshot), [WORKLOADS]: asList(workloads), [VERDICTS]: verdicts };
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files))
    writeFileSync(join(folder, name), JSON.stringify(content, null, 1));
}

export function readRecording(folder) {
  const read = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));
  return { snapshot: read(SNAPSHOT).items, workloads: read(WORKLOADS).items, verdicts: read(VERDICTS) };
}
