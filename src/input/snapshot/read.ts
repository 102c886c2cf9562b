// Snapshot files to a Snapshot: `kubectl get -o yaml|json` and `kubectl cluster-info dump`.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type ResourceType, typeOf } from "../../kube/identity.ts";
import { isObject, textAt } from "../../kube/json.ts";
import { originWithin } from "../../kube/origin.ts";
import { createResource } from "../../kube/resource.ts";
import { UsageError } from "../../model/options.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { ObjectStore } from "../../model/store.ts";
import { displayPath, readText, ReadError } from "../files.ts";
import { LIMITS } from "../limits.ts";
import { isKubeList, itemsOf } from "../lists.ts";
import { SourceText } from "../source-text.ts";
import type { Document } from "../yaml/document.ts";
import { parseText } from "../yaml/parse.ts";

const NEVER_IN_A_DUMP = ["ConfigMap", "Secret", "PersistentVolumeClaim", "ServiceAccount"];
const CONTAINER_LOGS = /^==== START logs for [^]*?^==== END logs for .*/gm;

export function readSnapshot(paths: readonly string[], cwd: string): Snapshot | undefined {
  if (paths.length === 0) return undefined;
  const objects = new ObjectStore();
  const listed = new Set<ResourceType>();
  for (const path of paths.flatMap(snapshotFiles)) {
    for (const document of documentsOf(path, displayPath(cwd, path))) {
      const { value } = document;
      const kind = isKubeList(value) ? textAt(value, "kind")?.replace(/List$/, "") : undefined;
      if (kind) listed.add(typeOf(textAt(value, "apiVersion") ?? "", kind));
      addObjects(document, objects);
    }
  }
  const isDump = ["Node", "Event", "ReplicationController"].every((type) => listed.has(type));
  const absent = isDump ? NEVER_IN_A_DUMP.filter((type) => !objects.has(type) && !listed.has(type)) : [];
  return { objects, listed, unlisted: new Map(absent.map((type) => [type, `a cluster-info dump has no ${type}s`])) };
}

/** A directory is what `cluster-info dump --output-directory` writes. */
function snapshotFiles(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((name) => /\.(json|ya?ml)$/.test(name));
  if (names.length === 0) throw new UsageError(`snapshot ${path} holds no .json or .yaml file`);
  return names.sort().map((name) => join(path, name));
}

function documentsOf(path: string, file: string): Document[] {
  let text: string;
  try {
    text = readText(path, LIMITS.snapshotBytes);
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    const advice = error.message.includes("limit") ? "; `k8s-placement-lint snapshot` writes a much smaller one" : "";
    throw new UsageError(`cannot read snapshot ${file}: ${error.message}${advice}`);
  }
  // Line breaks stay, so that positions after the logs are right.
  if (text.includes("==== START logs for ")) text = text.replace(CONTAINER_LOGS, (logs) => logs.replace(/.+/g, ""));
  const { documents, faults } = parseText(new SourceText(file, text));
  const [fault] = faults;
  if (fault) throw new UsageError(`snapshot ${file}:${fault.location.line}:${fault.location.column}: ${fault.reason}`);
  if (documents.length === 0) throw new UsageError(`snapshot ${file} is empty; did the command that wrote it fail?`);
  return documents.map(({ document }) => document);
}

function addObjects(document: Document, objects: ObjectStore): void {
  for (const { value, path } of itemsOf(document.value)) {
    if (!isObject(value) || typeof value.kind !== "string" || typeof value.apiVersion !== "string") {
      throw new UsageError(
        `snapshot ${document.file}:${document.locate(path).line}: this is not a Kubernetes object; ` +
          "give the output of `k8s-placement-lint snapshot` or `kubectl get … -o yaml`",
      );
    }
    if (value.kind === "Event") continue;
    objects.set(
      createResource(value, { origin: originWithin(document, ...path), source: "snapshot", namespace: "default" }),
    );
  }
}
