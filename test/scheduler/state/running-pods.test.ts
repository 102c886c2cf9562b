import fc from "fast-check";
import { expect, test } from "vitest";
import { fixedOrigin } from "../../../src/kube/origin.ts";
import { addAmounts } from "../../../src/kube/requests.ts";
import { createResource } from "../../../src/kube/resource.ts";
import { ObjectStore } from "../../../src/model/store.ts";
import { BY_CLAIM, BY_NODE } from "../../../src/scheduler/state/assigned-pods.ts";
import { RUNNING_PODS } from "../../../src/scheduler/state/running-pods.ts";

const origin = fixedOrigin({ file: "cluster.json", line: 1, column: 1 });
const HOSTS = ["a", "b"];
const claim = (name) => ({ name, persistentVolumeClaim: { claimName: "data" } });
const resources = fc.constantFrom(
  undefined,
  { requests: { cpu: "100m", memory: "0" } },
  { limits: { cpu: "1", memory: "1Gi" }, requests: { cpu: "250m" } },
);
const change = fc.record({
  name: fc.constantFrom("p", "q", "r", "s"),
  nodeName: fc.constantFrom(...HOSTS, undefined),
  containers: fc.array(fc.record({ resources }), { minLength: 1, maxLength: 2 }),
  volumes: fc.constantFrom([], [claim("one")], [claim("one"), claim("again")]),
  isDeleted: fc.boolean(),
});

function podOf({ name, nodeName, containers, volumes }) {
  const value = { apiVersion: "v1", kind: "Pod", metadata: { name }, spec: { nodeName, containers, volumes } };
  return createResource(JSON.parse(JSON.stringify(value)), { origin, source: "snapshot", namespace: "default" });
}

const names = (pods) => [...pods].map(({ name }) => name).sort();

test("indexes and totals follow the store through any changes", () => {
  const property = fc.property(fc.array(change, { maxLength: 12 }), fc.nat(6), (changes, firstLook) => {
    const store = new ObjectStore();
    for (const [i, next] of changes.entries()) {
      store[next.isDeleted ? "delete" : "set"](podOf(next));
      if (i < firstLook) continue;
      const { assignedPods } = store.view(RUNNING_PODS);
      const running = store.all("Pod").filter(({ body }) => body.spec.nodeName);
      const mounting = running.filter(({ body }) => body.spec.volumes.length > 0);
      expect(names(assignedPods.find(BY_CLAIM, "default/data"))).toEqual(names(mounting));
      for (const host of HOSTS) {
        const here = [...assignedPods.find(BY_NODE, host)];
        expect(names(here)).toEqual(names(running.filter(({ body }) => body.spec.nodeName === host)));
        expect(assignedPods.usage(host)).toEqual(here.reduce((sum, pod) => addAmounts(sum, pod.requests), new Map()));
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
