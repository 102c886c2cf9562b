import { expect, test, vi } from "vitest";
import { memoize, memoizeLocally, memoizeText } from "../../src/util/memoize.ts";

test.each([memoize, memoizeLocally])("%o derives once for an object, unseen, and again for its copy", (remember) => {
  const derive = vi.fn(({ size }) => size);
  const [sizeOf, other] = [remember(derive), remember(() => "other")];
  const pod = { size: undefined };
  expect([sizeOf(pod), other(pod), sizeOf(pod)]).toEqual([undefined, "other", undefined]);
  expect(derive).toHaveBeenCalledTimes(1);
  expect(Reflect.ownKeys(pod)).toEqual(["size"]);
  expect(sizeOf({ ...pod, size: 2 })).toBe(2);
});

test("a derivation may ask for its own key", () => {
  let depth = 0;
  const valueOf = memoize((key) => (depth++ === 0 ? valueOf(key) : "inner"));
  expect(valueOf({})).toBe("inner");
});

test("memoizeText keeps no long text", () => {
  const derive = vi.fn(() => undefined);
  const remembered = memoizeText(derive);
  for (const text of ["a", "a", "b".repeat(1000), "b".repeat(1000)]) remembered(text);
  expect(derive).toHaveBeenCalledTimes(3);
});
