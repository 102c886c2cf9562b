// GitLab's Code Quality report.
import type { Report } from "../model/report.ts";
import { json } from "./json.ts";
import { headline } from "./plain.ts";
import { inert } from "./terminal.ts";

const SEVERITIES = { error: "critical", warning: "minor", note: "info" };

export function gitlab({ findings }: Report): string {
  return json(
    findings.map((finding) => ({
      // The merge request shows nothing else, so the fix goes here too.
      description: inert(`${headline(finding)}. Fix: ${finding.help.replace(/\s*\n\s*/g, " ")}`),
      check_name: finding.rule,
      fingerprint: finding.fingerprint,
      severity: SEVERITIES[finding.severity],
      location: { path: finding.file, lines: { begin: finding.line } },
    })),
  );
}
