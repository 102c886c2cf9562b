// The built webhook under a steady stream of reviews, while its cluster changes. Everything stays on loopback.
//   npm run bench:webhook [-- --seconds 60 --rate 200 --nodes 1000 --pods 30000 --profile DIRECTORY]
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { waitFor } from "../scripts/control-plane.ts";
import { FakeApiServer } from "../scripts/fake-api-server.ts";
import { writeCertificate } from "../scripts/self-signed.ts";
import { reviewOf, WebhookProcess } from "../scripts/webhook-process.ts";
import { listAt, valueAt } from "../src/util/json.ts";
import { clusterOf, nodeOf, podOf, REPLICAS, submissionOf } from "./webhook-cluster.ts";

const TARGET = { p99Milliseconds: 25, heapGrowth: 0.1 };
const WARM_UP_SECONDS = 5;
/** An open loop on a machine that cannot keep up would queue without end. */
const MOST_IN_FLIGHT = 2000;
const MIB = 1024 * 1024;
const REPORT_HEAP = `data:text/javascript,process.on("SIGUSR2",()=>{gc();console.error("heap",process.memoryUsage().heapUsed)})`;

const text = { type: "string" } as const;
const { values: flags } = parseArgs({ options: { seconds: text, rate: text, nodes: text, pods: text, profile: text } });
function amount(name: keyof typeof flags, usual: number, most: number): number {
  const value = Number(flags[name] ?? usual);
  if (!Number.isInteger(value) || value < 1 || value > most) throw new Error(`--${name} must be from 1 to ${most}`);
  return value;
}
const [seconds, rate] = [amount("seconds", 60, 600), amount("rate", 200, 1000)];
const [nodes, pods] = [amount("nodes", 1000, 5000), amount("pods", 30_000, 150_000)];

let [sent, wrong] = [0, 0];

async function review(webhook: WebhookProcess): Promise<void> {
  const { object, oldObject, expected } = submissionOf(sent++, Math.ceil(pods / REPLICAS));
  const fields = { namespace: object.metadata.namespace, oldObject, operation: oldObject ? "UPDATE" : "CREATE" };
  const { body } = await webhook.call("/validate", reviewOf(object, fields));
  const response = valueAt(JSON.parse(body), "response");
  const admission = listAt(response, "warnings").length > 0 ? "warned" : "admitted";
  const outcome = valueAt(response, "allowed") ? admission : "denied";
  if (outcome !== expected && wrong++ === 0) console.error(`expected ${expected}, got ${body}`);
}

/** Each latency counts from when the review was due, so that a stall is charged to every review that it delays. */
async function load(webhook: WebhookProcess, duration: number): Promise<number[]> {
  const [start, latencies, calls] = [performance.now(), [] as number[], [] as Promise<unknown>[]];
  for (let i = 0; i < duration * rate; i++) {
    const due = start + (i * 1000) / rate;
    while (performance.now() < due) await sleep(due - performance.now());
    if (i - latencies.length > MOST_IN_FLIGHT) throw new Error(`${MOST_IN_FLIGHT} reviews are unanswered`);
    calls.push(
      review(webhook)
        .catch(() => wrong++)
        .then(() => latencies.push(performance.now() - due)),
    );
  }
  await Promise.all(calls);
  return latencies.sort((a, b) => a - b);
}

/** Each second, 25 pods are replaced, 25 nodes send a heartbeat, and one of them changes a label. */
function churn(api: FakeApiServer): NodeJS.Timeout {
  const revisions = new Map<number, number>();
  let tick = 0;
  return setInterval(() => {
    const [index, generation, node] = [tick % pods, Math.floor(tick / pods), tick % nodes];
    api.delete(podOf(index, nodes, generation));
    api.put(podOf(index, nodes, generation + 1));
    if (tick++ % 25 === 0) revisions.set(node, tick);
    api.put(nodeOf(node, revisions.get(node)));
  }, 40);
}

async function liveHeap(webhook: WebhookProcess): Promise<number> {
  const seen = webhook.log().length;
  webhook.signal("SIGUSR2");
  return Number(await waitFor("the heap's size", () => /^heap (\d+)\n/m.exec(webhook.log().slice(seen))?.[1]));
}

async function measure(webhook: WebhookProcess): Promise<boolean> {
  const cpuSeconds = async (): Promise<number> => (await webhook.metric("process_cpu_seconds_total")) ?? NaN;
  await load(webhook, WARM_UP_SECONDS);
  const heapBefore = await liveHeap(webhook);
  // Weighing the heap forces a collection, whose aftermath is the benchmark's doing.
  await load(webhook, WARM_UP_SECONDS);
  const cpuBefore = await cpuSeconds();
  const latencies = await load(webhook, seconds);
  const cpu = (await cpuSeconds()) - cpuBefore;
  const resident = (await webhook.metric("process_resident_memory_bytes")) ?? NaN;
  const heapAfter = await liveHeap(webhook);
  const quantile = (share: number): number => latencies[Math.ceil(share * latencies.length) - 1] ?? NaN;
  const [p50, p99, most] = [0.5, 0.99, 1].map((share) => quantile(share).toFixed(1));
  const [before, after, rss] = [heapBefore, heapAfter, resident].map((bytes) => (bytes / MIB).toFixed(1));
  console.log(`reviews    ${latencies.length} in ${seconds} s; ${wrong} wrong answers`);
  console.log(`latency    p50 ${p50} ms, p99 ${p99} ms, longest ${most} ms`);
  console.log(`CPU        ${((cpu * 1000) / latencies.length).toFixed(2)} ms a review, watches included`);
  console.log(`memory     live heap ${before} MiB before, ${after} MiB after; resident ${rss} MiB`);
  return wrong === 0 && quantile(0.99) < TARGET.p99Milliseconds && heapAfter < heapBefore * (1 + TARGET.heapGrowth);
}

const folder = mkdtempSync(join(tmpdir(), "webhook-bench-"));
const api = await FakeApiServer.start(clusterOf(nodes, pods));
const profiling = flags.profile === undefined ? [] : ["--cpu-prof", `--cpu-prof-dir=${resolve(flags.profile)}`];
const started = performance.now();
const webhook = await WebhookProcess.start({
  cwd: folder,
  kubeconfig: api.writeKubeconfig(join(folder, "kubeconfig")),
  certificate: writeCertificate(folder),
  flags: ["--mode=enforce"],
  nodeFlags: ["--expose-gc", `--import=${REPORT_HEAP}`, ...profiling],
});
let changes: NodeJS.Timeout | undefined;
try {
  await webhook.until("synced");
  const machine = `${cpus().length} × ${cpus()[0]?.model ?? "unknown"}, load ${loadavg()[0]?.toFixed(1) ?? "unknown"}`;
  console.log(`machine    ${machine}, Node ${process.version}`);
  console.log(
    `cluster    ${nodes} nodes, ${pods} pods; ready in ${((performance.now() - started) / 1000).toFixed(1)} s`,
  );
  changes = churn(api);
  const isMet = await measure(webhook);
  const target = `p99 under ${TARGET.p99Milliseconds} ms, heap within ${TARGET.heapGrowth * 100}%, no wrong answer`;
  console.log(`target     ${isMet ? "met" : "MISSED"}: ${target}`);
  process.exitCode = isMet ? 0 : 1;
} finally {
  clearInterval(changes);
  await webhook.stop();
  await api.stop();
  rmSync(folder, { recursive: true, force: true });
}
