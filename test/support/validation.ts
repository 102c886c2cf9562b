import { admissionRules } from "../../src/rules/admission/index.ts";
import { validationRules } from "../../src/rules/validation/index.ts";
import { lintFiles } from "./project.ts";

const OWN = new Set([...validationRules, ...admissionRules].map(({ id }) => id));

/** Lints `manifests` over the `live` objects, and keeps the findings of validation and admission. */
export async function check(manifests, live?, options?) {
  const report = await lintFiles({ "app.yaml": manifests, ...(live && { "snapshot.yaml": live }) }, options);
  return { ...report, findings: report.findings.filter(({ rule }) => OWN.has(rule)) };
}
