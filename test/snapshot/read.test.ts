import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { dump } from "js-yaml";
import { afterEach, describe, expect, test, vi } from "vitest";
import { readSnapshot } from "../../src/snapshot/read/read.ts";
import { fieldOf, isUnknownAt } from "../../src/kube/resource.ts";
import { isUnknown } from "../../src/kube/unknown.ts";
import { UsageError } from "../../src/model/options.ts";
import { whyUnlisted } from "../../src/model/snapshot.ts";
import { configMap, node, pod, secret } from "../support/objects.ts";
import { brief, lintFiles, project } from "../support/project.ts";

function read(files, paths = Object.keys(files)) {
  const cwd = project(files);
  return readSnapshot(
    paths.map((path) => join(cwd, path)),
    cwd,
  );
}

const names = ({ objects }) => objects.types().flatMap((type) => objects.all(type).map((r) => `${type}/${r.name}`));
const list = (...items) => ({ apiVersion: "v1", items, kind: "List" });
const asJson = (value) => `${JSON.stringify(value, null, 4)}\n`;
const asYaml = (value) => dump(value, { noArrayIndent: true });
const own = (fields) => ({
  format: "k8s-placement-lint-snapshot",
  version: 1,
  capturedAt: "2026-01-01T00:00:00Z",
  listed: [],
  forbidden: [],
  items: [],
  ...fields,
});

describe("kubectl get", () => {
  const cluster = () => list(node("a"), node("b", { labels: { note: 'has "items": [{ and }' } }), pod("p"));

  test.each([
    ["YAML", asYaml],
    ["YAML with indented items", dump],
    ["YAML with Windows line ends", (value) => asYaml(value).replaceAll("\n", "\r\n")],
    ["JSON", asJson],
    ["JSON on one line", JSON.stringify],
  ])("reads %s, and finds a field's position in it", (_, print) => {
    const text = print(cluster());
    const snapshot = read({ s: text });
    expect(names(snapshot)).toEqual(["Node/a", "Node/b", "Pod/p"]);
    const { line, column } = snapshot.objects
      .get("Pod", "default", "p")
      .origin.locate(["spec", "containers", 0, "image"]);
    expect(text.split("\n")[line - 1].slice(column - 1)).toMatch(/^"?example.com\/app:1/);
  });

  test("reads single objects, and outputs appended to one file", () => {
    expect(names(read({ s: [node("a"), node("b")] }))).toEqual(["Node/a", "Node/b"]);
    for (const print of [asYaml, asJson]) {
      expect(names(read({ s: print(list(node("a"))) + print(list()) + print(list(pod("p"))) }))).toEqual([
        "Node/a",
        "Pod/p",
      ]);
    }
  });

  test("follows an alias from one item to another", () => {
    const item = (name, labels) => `- {apiVersion: v1, kind: Node, metadata: {name: ${name}, labels: ${labels}}}\n`;
    const { objects } = read({ s: `kind: List\nitems:\n${item("a", "&l {zone: z}")}${item("b", "*l")}` });
    expect(objects.get("Node", undefined, "b").body.metadata.labels).toEqual({ zone: "z" });
  });

  test("takes an object from the last file that has it", () => {
    const { objects } = read({ a: node("n", { labels: { v: "1" } }), b: node("n", { labels: { v: "2" } }) });
    expect(objects.all("Node").map(({ body }) => body.metadata.labels.v)).toEqual(["2"]);
  });

  test("never shows a line of a Secret", () => {
    const { objects } = read({ s: asYaml(list(secret("db", { password: "hunter2" }))) });
    expect(objects.get("Secret", "default", "db").origin.locate(["stringData", "password"])).toEqual({
      file: "s",
      line: 8,
      column: 15,
    });
  });
});

describe("cluster-info dump", () => {
  const typed = (kind, ...items) => ({
    apiVersion: /Set|Deployment/.test(kind) ? "apps/v1" : "v1",
    items: items.length > 0 ? items.map(({ metadata, spec }) => ({ metadata, spec })) : null,
    kind: `${kind}List`,
  });
  const ofNamespace = (namespace) => [
    ...["Event", "ReplicationController", "Service", "DaemonSet", "Deployment", "ReplicaSet"].map((kind) =>
      typed(kind),
    ),
    typed("Pod", pod(`in-${namespace}`, {}, { namespace })),
  ];
  const logs = (body) =>
    `==== START logs for container app of pod a/b ====\n${body}==== END logs for container app of pod a/b ====\n`;
  const NOISE = '{"kind": "Pod"\n---\n==== END logs for another ====\nno final line break';

  test.each([
    ["JSON", (lists) => lists.map(asJson).join("")],
    ["YAML", (lists) => lists.map((value) => `---\n${asYaml(value)}`).join("")],
  ])("reads %s with logs between the lists", (_, print) => {
    const text =
      print([typed("Node", node("n")), ...ofNamespace("kube-system")]) +
      logs(NOISE) +
      print(ofNamespace("shop")) +
      logs("");
    const snapshot = read({ s: text });
    expect(names(snapshot)).toEqual(["Node/n", "Pod/in-kube-system", "Pod/in-shop"]);
    const { line } = snapshot.objects.get("Pod", "shop", "in-shop").origin.locate(["metadata", "name"]);
    expect(text.split("\n")[line - 1]).toContain("in-shop");
    expect(whyUnlisted(snapshot, "Secret", "shop")).toBe("a cluster-info dump has no Secrets");
    expect(whyUnlisted(snapshot, "Service", "shop")).toBeUndefined();
    expect(whyUnlisted(snapshot, "Service", "other")).toContain("without --all-namespaces");
  });

  test("reads an output directory of every namespace, and a further file fills a gap", () => {
    const lists = ["default", "kube-system", "kube-public", "kube-node-lease"].flatMap((namespace) =>
      ofNamespace(namespace).map((value) => [`d/${namespace}/${value.kind}.json`, asJson(value)]),
    );
    const files = {
      "d/nodes.json": asJson(typed("Node", node("n"))),
      "d/default/p.json/logs.txt": NOISE,
      more: secret("s"),
    };
    const snapshot = read({ ...Object.fromEntries(lists), ...files }, ["d", "more"]);
    expect(snapshot.objects.count("Pod")).toBe(4);
    expect(["Service", "Secret", "ConfigMap"].map((type) => snapshot.unlisted.has(type))).toEqual([false, false, true]);
  });
});

describe("the snapshot command's format", () => {
  const VERSION_1 = readFileSync(join(import.meta.dirname, "fixtures/version-1.json"), "utf8");
  afterEach(() => vi.useRealTimers());

  test("opens a version 1 file, as every later release must", () => {
    const snapshot = read({ s: VERSION_1 });
    expect(snapshot.serverVersion).toBe("1.34.3");
    expect(snapshot.captured.time).toEqual(new Date("2026-01-31T06:00:00Z"));
    expect(names(snapshot)).toEqual(["Deployment/web", "Namespace/shop", "Node/worker-1", "Secret/db"]);
    expect(snapshot.listed.has("StorageClass")).toBe(true);
    expect(whyUnlisted(snapshot, "Secret", "shop")).toBeUndefined();
    expect(whyUnlisted(snapshot, "Secret", "other")).toContain("not allowed to list Secret");
    expect(isUnknown(snapshot.objects.get("Secret", "shop", "db").body.data.password)).toBe(true);
    const web = snapshot.objects.get("Deployment", "shop", "web");
    expect(isUnknownAt(fieldOf(web, "spec", "template", "spec", "containers", 0, "args"))).toBe(true);
    expect(web.problems).toEqual([]);
  });

  test("one file makes up for what another was forbidden, and the oldest gives the age", () => {
    const forbidden = own({ forbidden: [{ type: "Secret", listedIn: [] }], later: "ignored" });
    const snapshot = read({
      a: asJson(forbidden),
      b: asJson(own({ listed: ["Secret"], capturedAt: "2026-02-01T00:00:00Z" })),
    });
    expect(snapshot.unlisted.size).toBe(0);
    expect(snapshot.captured.at.origin.locate(snapshot.captured.at.path)).toMatchObject({ file: "a", line: 4 });
  });

  test.each([
    ["2026-02-07T05:00:00Z", []],
    ["2026-02-07T07:00:00Z", ["warning stale-snapshot"]],
  ])("linting on %s gives %j", async (now, expected) => {
    vi.useFakeTimers({ now: new Date(now), toFake: ["Date"] });
    expect(
      brief(await lintFiles({ "snapshot.yaml": VERSION_1, "a.yaml": configMap("a", {}, { namespace: "shop" }) })),
    ).toEqual(expected);
  });

  test("is not taken for a manifest when it lies among them", async () => {
    const { summary } = await lintFiles({ "cluster/other.json": VERSION_1, "a.yaml": configMap("a") });
    expect(summary.resources).toBe(1);
  });
});

describe("refusals", () => {
  test.each([
    ["a newer version", asJson({ format: own().format, version: 2 }), /s has format version 2.*upgrade/],
    ["a version that is no number", asJson(own({ version: "2" })), /s:3: "version" must be/],
    ["a bad time", asJson(own({ capturedAt: "yesterday" })), /s:4: "capturedAt" must be a time/],
    ["no items", asJson(own({ items: undefined })), /"items" must be a list/],
    ["an empty file", "", /s is empty/],
    ["kubectl's table", "NAME STATUS\nn1 Ready\n", /s:1: this is not a Kubernetes object/],
    ["an item with no kind", asJson(list({ metadata: {} })), /s:5: this is not a Kubernetes object/],
    ["an API error", asJson({ apiVersion: "v1", kind: "Status", code: 403 }), /an error from the API server/],
    ["a kubeconfig", "apiVersion: v1\nkind: Config\nusers: []\n", /this has no name/],
    ["a misspelt kind", asJson(list({ ...node("a"), kind: "node" })), /has no kind "node"/],
    ["a first page", asJson({ ...list(), metadata: { continue: "x" } }), /only the first page/],
    ["JSON cut short", asJson(list(node("a"))).slice(0, -40), /s:\d+: .*cut short/],
    ["YAML cut short", asYaml(list(node("a"))).replace("kind: List\n", ""), /cut short/],
    ["objects with no --- between them", asYaml(node("a")) + asYaml(node("b")), /s:\d+: "apiVersion" is repeated/],
  ])("%s", (_, text, message) => {
    expect(() => read({ s: text })).toThrow(UsageError);
    expect(() => read({ s: text })).toThrow(message);
  });

  test("a path that is missing, or a directory with no snapshot", () => {
    expect(() => read({}, ["gone"])).toThrow("cannot read snapshot gone: it does not exist");
    expect(() => read({ "d/x.txt": "" }, ["d"])).toThrow("snapshot d holds no .json or .yaml file");
  });

  test("a file too long for a string, without reading it", () => {
    const cwd = project({ s: "" });
    truncateSync(join(cwd, "s"), 600 * 1024 * 1024);
    expect(() => readSnapshot([join(cwd, "s")], cwd)).toThrow(/above the limit.*`k8s-placement-lint snapshot` writes/);
  });

  test("no damage to a file gives any other error, or shows a Secret's value", () => {
    const cluster = list(node("n"), secret("db", { password: "hunter2" }), pod("p"));
    const texts = [asYaml(cluster), asJson(cluster), asJson(own({ items: cluster.items }))];
    const damage = [
      fc.constantFrom(...texts),
      fc.nat(),
      fc.nat(30),
      fc.constantFrom(...'\n-:"{[*&!,', "", "null", "\n- "),
    ];
    const property = fc.property(...damage, (text, at, length, inserted) => {
      const start = at % text.length;
      try {
        const { objects } = read({ s: text.slice(0, start) + inserted + text.slice(start + length) });
        for (const type of objects.types())
          for (const { origin } of objects.all(type)) origin.locate(["metadata", "name"]);
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
        expect(error.message).not.toContain("hunter2");
      }
    });
    fc.assert(property, { seed: 7, numRuns: 600 });
  });
});
