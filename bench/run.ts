// Times whole processes. BENCH_PEER is a command line to compare with, to which the manifests' directory is appended.
// Arguments choose scenarios by name; BENCH_RUNS is how many runs each median is taken from.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Report } from "../src/index.ts";
import { plantedErrors, type Size, writeInput } from "./input.ts";

interface Usage {
  readonly wall: number;
  readonly cpu: number;
  readonly megabytes: number;
}

const RUNS = Number(process.env.BENCH_RUNS ?? 7);
const PEER = process.env.BENCH_PEER?.trim().split(/\s+/);
const LINT = [process.execPath, resolve("dist/cli.js"), "manifests", "--snapshot", "snapshot.json", "--format", "json"];
const PARSE = [process.execPath, "-e", 'JSON.parse(require("fs").readFileSync("snapshot.json", "utf8"))'];

interface Job {
  readonly label: string;
  readonly size: Size;
  readonly command: readonly string[];
}

const lintJob = (size: Size, label = "linter"): Job => ({ label, size, command: LINT });
const withPeer = (size: Size): Job[] => [
  lintJob(size),
  ...(PEER ? [{ label: "peer", size, command: [...PEER, "manifests"] }] : []),
];
const LARGE_CLUSTER = { resources: 1000, nodes: 5000, pods: 150_000 };

/** Each is the linter and what it is compared with. */
const SCENARIOS: Record<string, Job[]> = {
  medium: withPeer({ resources: 10_000, nodes: 200, pods: 6000 }),
  small: withPeer({ resources: 100, nodes: 60, pods: 1800 }),
  scaling: [
    lintJob({ resources: 50_000, nodes: 1000, pods: 30_000 }),
    lintJob({ resources: 5000, nodes: 100, pods: 3000 }, "a tenth"),
  ],
  snapshot: [lintJob(LARGE_CLUSTER), { label: "JSON.parse", size: LARGE_CLUSTER, command: PARSE }],
};

function runOnce({ command, size, label }: Job, cwd: string): Usage {
  const timeFile = join(cwd, "time.txt");
  const started = performance.now();
  const run = spawnSync("time", ["-f", "%U %S %M", "-o", timeFile, ...command], {
    cwd,
    encoding: "utf8",
    maxBuffer: 1 << 30,
  });
  const wall = (performance.now() - started) / 1000;
  if (run.error) throw new Error("the benchmark needs GNU time on PATH (Debian: apt-get install time)");
  if (command === LINT) checkFindings(JSON.parse(run.stdout) as Report, size);
  else if (run.status !== 0) throw new Error(`${label} failed:\n${run.stdout.slice(0, 500)}${run.stderr}`);
  const [user = 0, system = 0, kilobytes = 0] = (readFileSync(timeFile, "utf8").trim().split("\n").at(-1) ?? "")
    .split(" ")
    .map(Number);
  return { wall, cpu: user + system, megabytes: kilobytes / 1024 };
}

function checkFindings({ findings, summary }: Report, size: Size): void {
  const errors = findings
    .filter(({ severity }) => severity === "error")
    .map(({ rule, resource }) => `${rule} ${resource?.name ?? ""}`);
  if (summary.resources !== size.resources || !isDeepStrictEqual(errors.sort(), plantedErrors(size))) {
    throw new Error(`wrong findings on ${summary.resources} resources: ${errors.slice(0, 10).join(", ")}`);
  }
}

function medianOf(usages: readonly Usage[]): Usage {
  const median = (key: keyof Usage): number =>
    usages.map((usage) => usage[key]).sort((a, b) => a - b)[usages.length >> 1] ?? 0;
  return { wall: median("wall"), cpu: median("cpu"), megabytes: median("megabytes") };
}

function measure(name: string, jobs: readonly Job[], scratch: string): void {
  const folderOf = ({ resources, nodes }: Size): string => join(scratch, `${resources}-${nodes}`);
  for (const size of new Set(jobs.map((job) => job.size))) writeInput(folderOf(size), size);
  // The jobs take turns, so that a change in the machine's load hits both. The first round warms the file cache.
  const rounds = Array.from({ length: RUNS + 1 }, () => jobs.map((job) => runOnce(job, folderOf(job.size)))).slice(1);
  const results = jobs.map((job, i) => ({ ...job, ...medianOf(rounds.flatMap((round) => round[i] ?? [])) }));
  console.log(name);
  for (const { label, size, wall, cpu, megabytes } of results) {
    const input = `${size.resources} resources, ${size.nodes} nodes, ${size.pods} pods`;
    console.log(
      `  ${label.padEnd(11)} wall ${wall.toFixed(3)} s, CPU ${cpu.toFixed(2)} s, ${Math.round(megabytes)} MB (${input})`,
    );
  }
  const [ours, theirs] = results;
  if (ours && theirs)
    console.log(
      `  ratio       wall ${(ours.wall / theirs.wall).toFixed(2)}, CPU ${(ours.cpu / theirs.cpu).toFixed(2)}`,
    );
}

const chosen = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "placement-lint-bench-"));
try {
  for (const name of chosen.length > 0 ? chosen : Object.keys(SCENARIOS)) {
    const jobs = SCENARIOS[name];
    if (!jobs) throw new Error(`no scenario "${name}"; there are ${Object.keys(SCENARIOS).join(", ")}`);
    measure(name, jobs, scratch);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
