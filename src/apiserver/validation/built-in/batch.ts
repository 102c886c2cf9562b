import type { CronJob, Job, JobSpec } from "../../../kube/api.ts";
import { scheduleFault } from "./cron.ts";
import type { Site } from "../cursor.ts";
import { checkSelectsTemplate, checkTemplate } from "./workloads.ts";

const COUNTS = [
  "parallelism",
  "completions",
  "activeDeadlineSeconds",
  "backoffLimit",
  "backoffLimitPerIndex",
  "maxFailedIndexes",
  "ttlSecondsAfterFinished",
] as const;

function checkJobSpec(spec: Site<JobSpec>): void {
  for (const key of COUNTS) spec.get(key).atLeast(0);
  const mode = spec.get("completionMode");
  mode.oneOfEvenIfEmpty(["NonIndexed", "Indexed"]);
  // With neither count, both are 1.
  if (mode.value === "Indexed" && spec.value?.parallelism !== undefined)
    spec.get("completions").require("when completion mode is Indexed");
  for (const key of ["backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"] as const) {
    const field = spec.get(key);
    if (field.isSet && mode.value !== "Indexed")
      field.invalid("requires indexed completion mode", {
        reads: [mode],
        help: "remove it, or add",
        paste: "completionMode: Indexed",
      });
  }
  if (mode.value === "Indexed" && spec.value?.maxFailedIndexes !== undefined)
    spec.get("backoffLimitPerIndex").require("when maxFailedIndexes is specified");
  spec.get("podReplacementPolicy").oneOf(spec.value?.podFailurePolicy ? ["Failed"] : ["Failed", "TerminatingOrFailed"]);
  for (const rule of spec.get("podFailurePolicy").get("rules").items()) {
    rule.get("action").require().oneOf(["Count", "FailIndex", "FailJob", "Ignore"]);
  }
  checkTemplate(spec.get("template"));
  const policy = spec.get("template").get("spec").get("restartPolicy");
  if (!spec.value?.template?.spec) return;
  if (!policy.isSet || policy.value === "Always") {
    policy.report("Required value", 'valid values: "OnFailure", "Never"', {
      says: `has pods with restartPolicy Always${policy.isSet ? "" : ", the default"}, and a Job's pods must be able to end`,
      label: "needs restartPolicy Never or OnFailure",
      help: "set it in the pod's spec",
      paste: "restartPolicy: Never",
    });
  } else if (spec.value.podFailurePolicy && policy.value === "OnFailure") {
    policy.invalid('only "Never" is supported when podFailurePolicy is specified', { help: "use Never" });
  }
}

export function checkJob(job: Site<Job>): void {
  const spec = job.get("spec");
  checkJobSpec(spec);
  const { selector, manualSelector } = spec.value ?? {};
  const name = job.get("metadata").get("name");
  if (manualSelector) {
    spec.get("selector").require();
    if (selector)
      checkSelectsTemplate(spec.get("selector"), selector, spec.get("template").get("metadata").get("labels"));
    return;
  }
  if ((name.value?.length ?? 0) > 63) {
    name.invalid("must be no more than 63 characters", {
      as: spec.named("template").named("labels"),
      help: "shorten it to 63 characters: it becomes a label of the pods",
    });
  }
  // An exported Job has the selector that was generated for it, which is right for as long as it exists.
  const labels = Object.keys(selector?.matchLabels ?? {});
  if (labels.some((key) => !/(controller-uid|job-name)$/.test(key))) {
    spec.get("selector").invalid("`selector` not auto-generated", {
      reads: [spec.get("manualSelector")],
      says: "has a selector of its own, and a Job's is generated",
      help: "remove the selector",
    });
  }
}

export function checkCronJob(cronJob: Site<CronJob>): void {
  const name = cronJob.get("metadata").get("name");
  if ((name.value?.length ?? 0) > 52)
    name.invalid("must be no more than 52 characters", { help: "shorten it to 52 characters" });
  const spec = cronJob.get("spec");
  const [schedule, zone] = [spec.get("schedule").require(), spec.get("timeZone")];
  if (schedule.value?.includes("TZ")) {
    const detail = "cannot use TZ or CRON_TZ in schedule, use timeZone field instead";
    schedule.invalid(detail, { since: 29, isNewOnly: !zone.isSet, help: "move the zone to spec.timeZone" });
  } else if (schedule.value) {
    const fault = scheduleFault(schedule.value);
    if (fault) schedule.invalid(fault.detail, { help: fault.help });
  }
  if (zone.value !== undefined && !isTimeZone(zone.value)) {
    zone.invalid("unknown time zone", { help: "use a name from the tz database, such as Europe/Berlin or Etc/UTC" });
  }
  spec.get("concurrencyPolicy").oneOf(["Allow", "Forbid", "Replace"]);
  for (const key of ["startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"] as const)
    spec.get(key).atLeast(0);
  const job = spec.get("jobTemplate").get("spec");
  checkJobSpec(job);
  if (job.value?.selector)
    job.get("selector").invalid("`selector` will be auto-generated", { help: "remove the selector" });
  if (job.value?.manualSelector)
    job.get("manualSelector").report("Unsupported value", 'supported values: "nil", "false"', { help: "remove it" });
}

function isTimeZone(name: string): boolean {
  // Intl also takes offsets, and ignores case.
  if (!/^[A-Z][\w+-]*(\/[A-Z][\w+-]*)*$/.test(name)) return false;
  try {
    new Intl.DateTimeFormat("en", { timeZone: name });
    return true;
  } catch {
    return false;
  }
}
