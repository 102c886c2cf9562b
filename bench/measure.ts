// Times whole processes, as medians of alternating runs. BENCH_RUNS is how many runs each median is taken from.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const RUNS = Number(process.env.BENCH_RUNS ?? 7);

export interface Job {
  readonly label: string;
  readonly cwd: string;
  readonly command: readonly string[];
  /** Runs before each run, and is not timed. */
  prepare?(): void;
  /** Throws if the run gave a wrong result. */
  check(stdout: string, status: number | null): void;
}

interface Usage {
  readonly wall: number;
  readonly cpu: number;
  readonly megabytes: number;
}

function runOnce(job: Job, scratch: string): Usage {
  job.prepare?.();
  const timeFile = join(scratch, "time.txt");
  const started = performance.now();
  const run = spawnSync("time", ["-f", "%U %S %M", "-o", timeFile, ...job.command], {
    cwd: job.cwd,
    encoding: "utf8",
    maxBuffer: 1 << 30,
  });
  const wall = (performance.now() - started) / 1000;
  if (run.error) throw new Error("the benchmark needs GNU time on PATH (Debian: apt-get install time)");
  if (run.status !== 0 && run.status !== 1) throw new Error(`${job.label} failed:\n${run.stderr}`);
  job.check(run.stdout, run.status);
  const [user = 0, system = 0, kilobytes = 0] = (readFileSync(timeFile, "utf8").trim().split("\n").at(-1) ?? "")
    .split(" ")
    .map(Number);
  return { wall, cpu: user + system, megabytes: kilobytes / 1024 };
}

/** Prints each job's figures, and its ratio to the last job's. */
export function measure(jobs: readonly Job[], scratch: string): void {
  // The jobs take turns, so that a change in the machine's load hits all. The first round warms the caches.
  const rounds = Array.from({ length: RUNS + 1 }, () => jobs.map((job) => runOnce(job, scratch))).slice(1);
  const median = (i: number, key: keyof Usage): number =>
    rounds.map((round) => round[i]?.[key] ?? 0).sort((a, b) => a - b)[RUNS >> 1] ?? 0;
  const last = jobs.length - 1;
  for (const [i, { label }] of jobs.entries()) {
    const ratio = (key: keyof Usage): string => (median(i, key) / median(last, key)).toFixed(2);
    const figures = `wall ${median(i, "wall").toFixed(3)} s, CPU ${median(i, "cpu").toFixed(2)} s, ${Math.round(median(i, "megabytes"))} MB`;
    console.log(
      `  ${label.padEnd(12)} ${figures}${i < last ? `; ratio: wall ${ratio("wall")}, CPU ${ratio("cpu")}` : ""}`,
    );
  }
}
