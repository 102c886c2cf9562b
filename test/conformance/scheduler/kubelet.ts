import { pathOf } from "./api.ts";

const READY = { phase: "Running", conditions: ["PodScheduled", "Ready"].map((type) => ({ type, status: "True" })) };

const waitingFor = (waiting) => ({
  containerStatuses: [{ name: "app", image: "", imageID: "", ready: false, restartCount: 0, state: { waiting } }],
});

/**
 * Stands in for every node's kubelet: a bound pod is ready at once, and a deleted one is gone at once. A pod for which
 * `refusalOf` gives a reason stays waiting.
 */
export function startKubelet(plane, refusalOf = async () => undefined) {
  const pods = new Map();
  let lastChange = Date.now();
  const stop = plane.watch("/api/v1/pods?watch=true&resourceVersion=0", ({ type, object: pod }) => {
    lastChange = Date.now();
    if (type === "DELETED") return void pods.delete(pod.metadata.uid);
    pods.set(pod.metadata.uid, pod);
    // A call that is under way when the test ends fails, and nothing waits for it.
    const send = (...request) => void plane.api(...request).catch(() => undefined);
    if (pod.metadata.deletionTimestamp)
      send("DELETE", pathOf(pod), { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata.uid } });
    else if (pod.spec.nodeName && pod.status.phase === "Pending" && !pod.status.containerStatuses) {
      refusalOf(pod).then(
        (waiting) => send("PATCH", `${pathOf(pod)}/status`, { status: waiting ? waitingFor(waiting) : READY }),
        () => undefined,
      );
    }
  });
  const podsOf = (app) => [...pods.values()].filter(({ metadata }) => metadata.labels?.app === app);
  return {
    stop,
    running: (app) => podsOf(app).filter(({ status }) => status.phase === "Running"),
    refused: (app) =>
      podsOf(app).filter(({ status }) => status.conditions?.some(({ reason }) => reason === "Unschedulable")),
    isQuietFor: (seconds) => Date.now() - lastChange > seconds * 1000,
  };
}
