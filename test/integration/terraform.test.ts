import { expect, test } from "vitest";
import { runCli } from "../support/bundle.ts";
import { project } from "../support/project.ts";

const CHART = {
  "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  "chart/values.yaml": "secret: from-defaults\nenabled: true\n",
  "chart/templates/pod.yaml": `{{- if .Values.enabled }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
spec:
  containers:
    - name: app
      image: example.com/app:1
      envFrom:
        - secretRef:
            name: {{ .Values.secret }}
{{- end }}
`,
};

function findingsOf(values, name = '"web"') {
  const release = `resource "helm_release" "web" {
  name   = ${name}
  chart  = "\${path.module}/../chart"
  values = [yamlencode(${values})]
}
`;
  const { stdout } = runCli([".", "--format", "json"], { cwd: project({ ...CHART, "infra/main.tf": release }) });
  return JSON.parse(stdout).findings;
}

test("the bundle parses HCL, and renders a local chart with the release's values only", () => {
  expect(findingsOf('{ secret = "db" }')).toMatchObject([
    { rule: "missing-secret", severity: "error", target: { name: "db" }, file: "infra/main.tf", line: 4 },
  ]);
});

test("a chart whose switch is unknown gives no error", () => {
  expect(findingsOf('{ secret = "db", enabled = var.unset }')).toMatchObject([
    { rule: "missing-secret", severity: "warning" },
  ]);
});

test("a release whose name is unknown is rendered all the same", () => {
  expect(findingsOf('{ secret = "db" }', "var.name")).toMatchObject([{ resource: { name: "${var.name}" } }]);
});
