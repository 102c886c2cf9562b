// A scheduler extender. It is told which nodes passed every filter and where preemption would help.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** A pod with this label is kept off every node, so that many can be judged against one cluster. */
export const PROBE = "probe";

export async function startExtender(onChange) {
  const feasible = new Map();
  const preemptible = new Map();
  const server = createServer(async (request, response) => {
    const { Pod: pod, NodeNames: names, NodeNameToMetaVictims: victims } = await json(request).catch(() => ({}));
    let reply = { NodeNameToMetaVictims: {} };
    if (victims) preemptible.set(pod.metadata.uid, Object.keys(victims).sort());
    if (names) {
      feasible.set(pod.metadata.uid, names.toSorted());
      const refused = {
        NodeNames: [],
        FailedAndUnresolvableNodes: Object.fromEntries(names.map((name) => [name, PROBE])),
      };
      reply = PROBE in pod.metadata.labels ? refused : { NodeNames: names };
    }
    response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
    onChange();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const urlPrefix = `http://127.0.0.1:${server.address().port}`;
  return {
    feasible,
    preemptible,
    configuration: {
      urlPrefix,
      filterVerb: "filter",
      preemptVerb: "preempt",
      nodeCacheCapable: true,
      httpTimeout: "120s",
    },
    stop: () => server.close().closeAllConnections(),
  };
}
