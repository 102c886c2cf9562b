import { expect, test } from "vitest";
import { RULE_IDS } from "../../src/model/rule-id.ts";
import { ruleById, RULES } from "../../src/rules/index.ts";

test("the registry holds exactly one rule for each rule id, in the same order", () => {
  expect(RULES.map(({ id }) => id)).toEqual(RULE_IDS);
});

test("a rule that tells the coverage of another has a coverage", () => {
  const tellers = RULES.flatMap(({ coverageFrom }) => coverageFrom ?? []);
  expect(tellers).not.toEqual([]);
  expect(tellers.filter((id) => !ruleById(id).coverage)).toEqual([]);
});
