// kubectl's spellings of a workload: `pod/web-0`, `deploy/web`, `statefulsets.apps/db`.
import { distance } from "fastest-levenshtein";
import type { Resource } from "../kube/resource.ts";
import { WORKLOAD_KINDS } from "../kube/workload.ts";
import { UsageError } from "../model/options.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { own } from "../util/json.ts";
import { listOf } from "../util/wording.ts";

const SHORT_NAMES = {
  po: "Pod",
  deploy: "Deployment",
  sts: "StatefulSet",
  ds: "DaemonSet",
  rs: "ReplicaSet",
  rc: "ReplicationController",
  cj: "CronJob",
};

/** Undefined for any other text, such as a path. */
export function parseName(text: string): { kind: string; name: string } | undefined {
  const [, word = "", name = ""] = /^([a-z]+)(?:\.v1)?(?:\.apps|\.batch)?\/([^/]+)$/i.exec(text) ?? [];
  const spelt = word.toLowerCase();
  const kind =
    own(SHORT_NAMES, spelt) ?? WORKLOAD_KINDS.find((it) => [it, `${it}s`].some((form) => form.toLowerCase() === spelt));
  return kind === undefined || /\.(ya?ml|json)$/.test(name) ? undefined : { kind, name };
}

/** Without `namespace`, the context's is tried first, and then any other if only one has the name. */
export function findNamed(
  { objects, unlisted }: Snapshot,
  text: string,
  namespace: string | undefined,
  preferred = "default",
): Resource {
  const parsed = parseName(text);
  if (!parsed) throw new UsageError(`"${text}" is not a workload; write it like deploy/web or pod/web-0`);
  const { kind, name } = parsed;
  const namesakes = objects.all(kind).filter((it) => it.name === name);
  const found =
    objects.get(kind, namespace ?? preferred, name) ??
    (namespace === undefined && namesakes.length === 1 ? namesakes[0] : undefined);
  if (found) return found;

  const all = WORKLOAD_KINDS.flatMap((type) => objects.all(type));
  const distanceOf = (it: Resource): number =>
    (it.name.startsWith(name) ? Math.min(1, it.name.length - name.length) : distance(it.name, name)) +
    (it.kind === kind ? 0 : 0.5);
  const nearest = all
    .filter((it) => distanceOf(it) <= Math.max(2, name.length / 2))
    .sort((a, b) => distanceOf(a) - distanceOf(b))
    .slice(0, 3)
    .map((it) => `${it.kind.toLowerCase()}/${it.name} -n ${it.namespace ?? ""}`);
  const hint = nearest.length > 0 ? `; did you mean ${listOf(nearest, 3, "or")}?` : "";
  const where = namespace === undefined && namesakes.length === 0 ? "" : ` in namespace ${namespace ?? preferred}`;
  throw new UsageError(
    `there is no ${kind} ${name}${where}${unlisted.has(kind) ? " among those that could be listed" : ""}${hint}`,
  );
}
