import { expect, it } from "vitest";
import { SpellingIndex } from "../../src/util/spelling-index.ts";

it.each(["xervice-1234-config", "service-1234-confg"])(
  "narrows 5,000 names to a few that hold the one meant by %s",
  (typed) => {
    const near = new SpellingIndex(
      Array.from({ length: 5000 }, (_, i) => `service-${i}-config`),
      (name) => name,
    ).near(typed);
    expect(near).toContain("service-1234-config");
    expect(near.length).toBeLessThan(50);
  },
);
