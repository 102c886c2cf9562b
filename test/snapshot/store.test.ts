import { expect, test } from "vitest";
import { identityOf } from "../../src/kube/identity.ts";
import { ObjectStore } from "../../src/model/store.ts";

const [a, b, pod] = [
  identityOf("Node", undefined, "a"),
  identityOf("Node", undefined, "b"),
  identityOf("Pod", "x", "p"),
];

test("a view hears of every change to its types, and of no other", () => {
  const store = new ObjectStore([a]);
  const heard = [];
  const create = () => ({ add: ({ name }) => heard.push(`+${name}`), remove: ({ name }) => heard.push(`-${name}`) });
  store.view({ types: ["Node"], create });
  for (const resource of [b, pod, { ...a }]) store.set(resource);
  store.delete(b);
  store.delete(b);
  expect(heard).toEqual(["+a", "+b", "-a", "+a", "-b"]);
});

test("the current list of a type is one array until that type changes", () => {
  const store = new ObjectStore([a]);
  const first = store.current("Node");
  store.set(pod);
  expect(store.current("Node")).toBe(first);
  store.set(b);
  expect([first, store.current("Node")]).toEqual([[a], [a, b]]);
  store.delete(a);
  expect(store.current("Node")).toEqual([b]);
});
