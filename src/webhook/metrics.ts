import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { AdmissionResult } from "./admission.ts";
import type { Mirror } from "./mirror.ts";

export class Metrics {
  readonly registry = new Registry();
  private readonly reviews = this.counter("reviews_total", "Reviews answered.", ["outcome"]);
  private readonly findings = this.counter("findings_total", "Findings in reviewed objects.", ["rule", "severity"]);
  readonly badRequests = this.counter("bad_requests_total", "Requests that were not a review, or too large.", []);
  readonly watchFailures = this.counter("watch_failures_total", "Lists or watches that failed or expired.", ["type"]);
  private readonly seconds = new Histogram({
    ...this.named("review_duration_seconds", "Time from a review's last byte to its answer."),
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1],
  });
  private readonly synced = new Gauge(this.named("synced", "1 while the view of the cluster is current."));
  private readonly objects = new Gauge({ ...this.named("objects", "Objects held in memory."), labelNames: ["type"] });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  record({ outcome, problems }: AdmissionResult, milliseconds: number): void {
    this.reviews.inc({ outcome });
    this.seconds.observe(milliseconds / 1000);
    for (const { rule, severity } of problems) this.findings.inc({ rule, severity });
  }

  text({ isSynced, objects }: Mirror): Promise<string> {
    this.synced.set(Number(isSynced));
    this.objects.reset();
    for (const type of objects.types()) this.objects.set({ type }, objects.count(type));
    return this.registry.metrics();
  }

  private named(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `k8s_placement_lint_${name}`, help, registers: [this.registry] };
  }

  private counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ ...this.named(name, help), labelNames });
  }
}
