import { describe, expect, test } from "vitest";
import { SourceText } from "../../src/yaml/source-text.ts";
import { parseText } from "../../src/yaml/parse.ts";

const parse = (text) => parseText(new SourceText("a.yaml", text));
const values = (text) => parse(text).documents.map(({ document }) => document.value);
const faults = (text) => parse(text).faults.map(({ reason, location }) => `${location.line}: ${reason}`);

describe("scalars are read as kubectl reads them", () => {
  test.each([
    ["y", true],
    ["No", false],
    ["OFF", false],
    ["oN", "oN"],
    ["'yes'", "yes"],
    ["0644", 420],
    ["0o644", 420],
    ["089", 89],
    ["-0x1f", -31],
    ["1_000", 1000],
    ["0b11", 3],
    ["1e3", 1000],
    ["12:30", "12:30"],
    ["2024-01-01", "2024-01-01"],
    ["e5", "e5"],
    [".", "."],
    ["1.2.3", "1.2.3"],
    ["12e345678", "12e345678"],
    ["~", null],
    ["", null],
    ["!!str 12", "12"],
    ["!!int '12'", 12],
    ["!vault abc", "abc"],
    ["!!binary aGk=", "hi"],
  ])("%j is %j", (written, value) => {
    expect(values(`a: ${written}`)).toEqual([{ a: value }]);
  });

  test("as keys too", () => {
    expect(values("on: 1\n010: 2")).toEqual([{ true: 1, 8: 2 }]);
  });
});

describe("mappings", () => {
  test("the last of a repeated key wins whole", () => {
    const [parsed] = parse("a: {x: 1}\nb: 2\na: {z: 2}").documents;
    expect(parsed.document.value).toEqual({ a: { z: 2 }, b: 2 });
    expect(parsed.repeatedKeys.map(({ path }) => path)).toEqual([["a"]]);
  });

  test("a repeated key is seen in JSON", () => {
    const [parsed] = parse('{"a": {"b": "x:y", "b": 2}}').documents;
    expect(parsed.repeatedKeys.map(({ path }) => path)).toEqual([["a", "b"]]);
  });

  test("a merge overrides keys before it and not those after it", () => {
    const [{ c }] = values("base: &b {p: 1, q: 1}\nc:\n  p: 2\n  <<: *b\n  q: 2");
    expect(c).toEqual({ p: 1, q: 2 });
  });

  test("of several merged mappings the first wins", () => {
    const [{ c }] = values("a: &a {p: 1}\nb: &b {p: 2, q: 2}\nc: {<<: [*a, *b]}");
    expect(c).toEqual({ p: 1, q: 2 });
  });

  test("an alias is a copy", () => {
    const [{ a, b }] = values("a: &a {p: [1, k: v]}\nb: *a");
    expect(b).toEqual({ p: [1, { k: "v" }] });
    expect(b.p).not.toBe(a.p);
  });

  test("__proto__ is only a key", () => {
    for (const text of ["__proto__: {x: 1}", "a: &a {x: 1}\n__proto__: *a", '{"__proto__": {"x": 1}}']) {
      expect(Object.getPrototypeOf(values(text)[0])).toBe(Object.prototype);
    }
  });
});

describe("documents", () => {
  test("empty ones are skipped, and dashes inside a block are text", () => {
    expect(values("---\n# c\n---\na: |\n  ---\n--- # c\nb: 1\r\n---\r\n")).toEqual([{ a: "---\n" }, { b: 1 }]);
  });

  test.each(["--- {a: b}", "----"])("%s is no separator", (line) => {
    expect(faults(`a: 1\n${line}\nb: 1`)).toEqual([expect.stringMatching(/^2: only a comment/)]);
  });

  test("text after ... is dropped", () => {
    const { documents } = parse("a: 1\n...\n# c\nb: 1\n");
    expect(documents.map(({ document, droppedAt }) => [document.value, droppedAt.line])).toEqual([[{ a: 1 }, 4]]);
  });

  test("anchors do not cross documents", () => {
    expect(faults("a: &a 1\n---\nb: *a")).toEqual(['3: unidentified alias "a"']);
  });

  test("JSON values may follow one another", () => {
    expect(values('{"a": "}"}{"b": 1}\n{"c": {}}\n---\n{"d": 1}')).toEqual([{ a: "}" }, { b: 1 }, { c: {} }, { d: 1 }]);
  });

  test("what is not strict JSON is read as YAML", () => {
    expect(values('{"a": 1,}')).toEqual([{ a: 1 }]);
  });

  test("a fault does not hide later documents", () => {
    expect(values("a: [\n---\nb: 1")).toEqual([{ b: 1 }]);
  });
});

describe("syntax on which parsers differ", () => {
  test.each([
    ["a: [cat, -]", ["cat", "-"]],
    [`a: "it\\'s"`, "it's"],
    ['a: [\n\t"x",\n\t"y?"\n]', ["x", "y?"]],
    ["a: |\n  s/\\//[x?]/\n", "s/\\//[x?]/\n"],
  ])("kubectl accepts %j", (text, a) => {
    expect(values(text)).toEqual([{ a }]);
  });

  test.each(["a: 1\n\t\nb: 1", "a: 1\n\t# note", 'a: 1\nb: "x\\/y"', "a: 1\nb: [http://x/?y]", "a: 1\nb: &x.y 1"])(
    "kubectl refuses %j",
    (text) => {
      expect(faults(text)).toEqual([expect.stringMatching(/^2: /)]);
    },
  );
});

test.each([
  ["a: 1\nb:\u00a02\nc: 3", "2: a non-breaking space"],
  ["```yaml\na: 1\n```", "1: a Markdown code fence"],
])("what is pasted along from a web page is named: %j", (text, fault) => {
  expect(faults(text)).toEqual([expect.stringContaining(fault)]);
});

describe("hostile input is refused", () => {
  test("an alias bomb", () => {
    const levels = Array.from({ length: 30 }, (_, i) => `l${i + 1}: &l${i + 1} [*l${i}, *l${i}, *l${i}]`);
    expect(faults(["l0: &l0 [x]", ...levels].join("\n"))).toEqual([expect.stringContaining("aliases expand to more")]);
  });

  test.each(["a: &a [*a]", "a: &a\n  b: *a", "&a {b: {c: *a}}"])("a cycle: %j", (text) => {
    expect(faults(text)).toEqual([expect.stringContaining("an anchor contains itself")]);
  });

  test.each(["a: " + "[".repeat(50_000), '{"a":'.repeat(50_000) + "1" + "}".repeat(50_000)])(
    "deep nesting %#",
    (text) => {
      expect(faults(text)).toEqual([expect.stringContaining("nesting")]);
    },
  );
});

describe("positions", () => {
  const text = [
    "first: 1",
    "---",
    "# comment",
    "base: &base",
    "  size: small",
    "list:",
    "  -",
    "  - name: one # note",
    "    empty:",
    "  - {name: 'two', tags: [x, y]}",
    "copy:",
    "  <<: *base",
    "text: |",
    "  line",
  ].join("\r\n");
  const { document } = parse(text).documents[1];
  const marked = (path, part) => {
    const { line, column, endColumn, excerpt } = document.locate(path, part);
    return `${line}: ${excerpt.slice(column - 1, endColumn - 1)}`;
  };

  test.each([
    [["list", 1, "name"], undefined, "8: one"],
    [["list", 1, "name"], "key", "8: name"],
    [["list", 1], undefined, "8: name"],
    [["list", 1, "empty"], undefined, "9: empty"],
    [["list", 2, "name"], undefined, "10: 'two'"],
    [["list", 2, "tags", 1], undefined, "10: y"],
    [["list"], undefined, "6: list"],
    [["list", 1, "absent", "deeper"], undefined, "8: name"],
    [["copy", "size"], undefined, "5: small"],
    [["text"], undefined, "13: |"],
    [[], undefined, "4: base"],
  ])("%j %s", (path, part, expected) => {
    expect(marked(path, part)).toBe(expected);
  });
});

describe("a Secret's values stay out of frames and reasons", () => {
  const head = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n";

  test.each([
    [`${head}stringData:\n  password: hunter2`, ["stringData", "password"]],
    [`${head}stringData: {user: x, password: hunter2}`, ["stringData", "user"]],
    [`${head}password: hunter2`, ["password"]],
    ['{"kind":"Secret","data":{"p":"hunter2"}}{"kind":"Pod","metadata":{"name":"a"}}', ["metadata", "name"]],
    ['{"kind":"List","items":[{"kind":"Secret","data":{"p":"hunter2"}},{"kind":"Pod"}]}', ["items", 1, "kind"]],
  ])("field %#", (text, path) => {
    const { document } = parse(text).documents.at(-1);
    expect(JSON.stringify([document.locate(path), document.locate(path, "key")])).not.toContain("hunter2");
  });

  test.each(["*hunter2", "hunter2: x", "!<hunter2", "!hunter2!x y", '"hunter2'])("syntax error %s", (value) => {
    const found = parse(`${head}stringData:\n  password: ${value}\n`).faults;
    expect(found).toHaveLength(1);
    expect(JSON.stringify([found[0].reason, found[0].location])).not.toContain("hunter2");
  });

  test("its name is still shown", () => {
    const { document } = parse("kind: Secret\nmetadata:\n  name: db\n").documents[0];
    expect(document.locate(["metadata", "name"]).excerpt).toBe("  name: db");
  });
});
