import { expect, test } from "vitest";
import { amountOf, formatAmount } from "../../src/kube/quantity.ts";
import { formatSelector, parseSelector, selects } from "../../src/kube/selector.ts";
import { mayEqual } from "../../src/kube/unknown.ts";
import { listOf, nearestSpelling } from "../../src/util/wording.ts";

test.each([
  ["cpu", "1.1", 1100],
  ["cpu", 0.0001, 1],
  ["cpu", "250m", 250],
  ["memory", "1.5Gi", 1610612736],
  ["memory", "100m", 1],
  ["memory", "1e3", 1000],
  ["memory", "1E", 1e18],
  ["memory", "1GB", undefined],
  ["memory", "1K", undefined],
  ["memory", "", undefined],
])("%s %j counts as %j", (resource, quantity, amount) => {
  expect(amountOf(resource, quantity)).toBe(amount);
});

test.each([
  ["cpu", "2"],
  ["cpu", "1500m"],
  ["memory", "1536Mi"],
  ["memory", "2G"],
  ["nvidia.com/gpu", "1024"],
])("%s %s is written back as it was", (resource, quantity) => {
  expect(formatAmount(resource, amountOf(resource, quantity))).toBe(quantity);
});

test.each([
  ["zone=a", "yes"],
  ["zone in (b,c)", "no"],
  ["zone notin (b,c),!gpu", "yes"],
  ["tier!=web", "yes"],
  ["constructor", "no"],
  ["env=prod", "unknown"],
])("the selector %s gives %s", (text, verdict) => {
  expect(selects(parseSelector(text), { zone: "a", env: "${ENV}" })).toBe(verdict);
  expect(formatSelector(parseSelector(text))).toBe(text);
});

test("an absent selector matches nothing and an empty one everything", () => {
  expect([selects(undefined, {}), selects({}, {})]).toEqual(["no", "yes"]);
});

test.each([
  ["${APP}-db", "shop-db", true],
  ["${APP}-db", "shop-cache", false],
  ["db-$STAGE", "web-prod", false],
  ["db-<<STAGE>>", "db-${x}", true],
  ["web", "web-1", false],
])("%s may equal %s: %s", (a, b, expected) => {
  expect([mayEqual(a, b), mayEqual(b, a)]).toEqual([expected, expected]);
});

test.each([
  ["genral", "general"],
  ["GENERAL", "general"],
  ["db_url", "DB-URL"],
  ["wbe", "web"],
  ["db", undefined],
  ["storage", undefined],
])("the near miss of %s is %s", (typed, near) => {
  expect(nearestSpelling(typed, ["general", "DB-URL", "web", "ui"])).toBe(near);
});

test("a long list is cut short", () => {
  expect(listOf(["a", "b"])).toBe("a and b");
  expect(listOf(["a", "b", "c", "d", "e"])).toBe("a, b, c and 2 more");
});
