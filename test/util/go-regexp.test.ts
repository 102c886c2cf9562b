import { expect, test } from "vitest";
import { compileGoRegexp, findAll } from "../../src/util/go-regexp.ts";

test.each([
  ["^[[:alpha:]]+\\z", "abc", "ab1"],
  ["^\\pL(?i)b$", "éB", "1B"],
  ["^(a+)+$", "a".repeat(80), `${"a".repeat(80)}!`],
])("%s is read as Go reads it", (pattern, matching, other) => {
  expect([matching, other].map((text) => compileGoRegexp(pattern).test(text))).toEqual([true, false]);
});

test.each(["(?=a)", "(a)\\1", "("])("%s is refused", (pattern) => {
  expect(compileGoRegexp(pattern)).toBeUndefined();
});

test("an empty match right after another is skipped", () => {
  const found = [...findAll(compileGoRegexp("a*"), "baac")];
  expect(found.map((match) => `${match.index}:${match[0]}`)).toEqual(["0:", "1:aa", "4:"]);
});
