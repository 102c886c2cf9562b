import { dump } from "js-yaml";
import { describe, expect, test } from "vitest";
import { envFrom } from "../support/changes.ts";
import { configMap, deployment } from "../support/objects.ts";
import { brief, lintFiles } from "../support/project.ts";

const CONFIG = ".k8s-placement-lint.yaml";
const RULE = "missing-configmap";
const broken = (name, metadata) => deployment(name, envFrom("gone"), { metadata });
const annotated = (rule, reason) => ({ annotations: { [`suppress.k8s-placement-lint/${rule}`]: reason } });
const messages = ({ findings }) =>
  findings.filter(({ rule }) => rule === "unused-suppression").map(({ message }) => message);

describe("an annotation", () => {
  test("hides one rule for one object, and is counted", async () => {
    const report = await lintFiles({ "a.yaml": [broken("web", annotated(RULE, "made by hand")), broken("api")] });
    expect(brief(report)).toEqual([`error ${RULE} Deployment/api`]);
    expect(report.summary).toMatchObject({ errors: 1, suppressed: 1 });
  });

  test.each([
    [RULE, " ", "has no effect: it gives no reason"],
    ["missing-confgmap", "why", "has no effect: there is no such rule"],
    ["duplicate-key", "why", "hides nothing"],
  ])("for %s with the reason %j %s", async (rule, reason, verdict) => {
    const report = await lintFiles({ "a.yaml": broken("web", annotated(rule, reason)) });
    expect(report.summary).toMatchObject({ errors: 1, suppressed: 0 });
    expect(messages(report)).toEqual([`the annotation on Deployment default/web that suppresses ${rule} ${verdict}`]);
  });
});

describe("a comment", () => {
  const COMMENT = `# k8s-placement-lint suppress ${RULE}: made by hand`;
  const web = (from, to) => dump(broken("web")).replace(from, to);

  test.each([
    ["at the end of the line", web("name: gone", `name: gone ${COMMENT}`)],
    ["on the line above", web(/( +)name: gone/, `$1${COMMENT}\n$&`)],
    ["above, before other comments", web(/( +)name: gone/, `${COMMENT}\n\n# More.\n$&`)],
    ["with Windows line ends", web(/( +)name: gone/, `$1${COMMENT}\n$&`).replaceAll("\n", "\r\n")],
  ])("%s hides that line's finding and no other", async (_, text) => {
    const report = await lintFiles({ "a.yaml": `${text}---\n${dump(broken("api"))}` });
    expect([brief(report), report.summary.suppressed]).toEqual([[`error ${RULE} Deployment/api`], 1]);
  });

  test("works on standard input", async () => {
    const report = await lintFiles({}, { paths: ["-"], stdin: web("name: gone", `name: gone ${COMMENT}`) });
    expect([brief(report), report.summary.suppressed]).toEqual([[], 1]);
  });

  test("on the wrong line is told the right one", async () => {
    const { findings } = await lintFiles({ "a.yaml": web("envFrom:", `envFrom: ${COMMENT}`) });
    expect(findings[1].help).toBe(`remove it, or move it to line ${findings[0].line}, where ${RULE} is reported`);
  });

  test("works in Terraform", async () => {
    const pod = (comment) => `resource "kubernetes_pod_v1" "web" {
  metadata { name = "web" }
  spec {
    container {
      name  = "app"
      image = "example.com/app:1"
      env_from {
        config_map_ref { name = "gone" } ${comment}
      }
    }
  }
}
`;
    const report = await lintFiles({ "main.tf": pod(COMMENT.replace("#", "//")) });
    expect([brief(report), report.summary.suppressed]).toEqual([[], 1]);
  });

  test("needs a reason", async () => {
    const report = await lintFiles({ "a.yaml": web("name: gone", `name: gone # k8s-placement-lint suppress ${RULE}`) });
    expect(brief(report)).toEqual([`error ${RULE} Deployment/web`, "warning unused-suppression"]);
  });

  test("of several rules is judged for each", async () => {
    const report = await lintFiles({
      "a.yaml": web("name: gone", `name: gone ${COMMENT.replace(RULE, `duplicate-key, ${RULE}`)}`),
    });
    expect(report.findings.map(({ message }) => message)).toEqual([
      "the comment that suppresses duplicate-key hides nothing",
    ]);
  });

  test("after a Secret's value is reported without it", async () => {
    const text = `apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData:\n  password: hunter2 ${COMMENT}\n`;
    const report = await lintFiles({ "a.yaml": text });
    expect(brief(report)).toEqual(["warning unused-suppression"]);
    expect(JSON.stringify(report)).not.toContain("hunter2");
  });
});

describe("a config entry", () => {
  const files = (entry, more) => ({
    [CONFIG]: { suppress: [{ rule: RULE, reason: "made by hand", ...entry }], ...more },
    "app/web.yaml": broken("web"),
    "vendor/chart/api.yaml": broken("api"),
  });

  test.each([
    [{}, []],
    [{ resource: "Deployment/*/w*" }, ["api"]],
    [{ file: "vendor" }, ["web"]],
    [{ file: "**/api.yaml" }, ["web"]],
    [{ file: "app/*.yaml", resource: "*/default/web" }, ["api"]],
  ])("with %j leaves %j", async (entry, left) => {
    expect((await lintFiles(files(entry))).findings.map(({ resource }) => resource.name)).toEqual(left);
  });

  test("that matches nothing is reported at its line", async () => {
    const { findings } = await lintFiles(files({ resource: "Deployment/default/retired" }));
    expect(findings.at(-1)).toMatchObject({ rule: "unused-suppression", file: CONFIG, line: 2 });
  });

  test("is not condemned by a run on other files, or while its rule is off", async () => {
    expect(messages(await lintFiles(files({ file: "vendor" }), { paths: ["app"] }))).toEqual([]);
    expect(messages(await lintFiles(files({}, { rules: { [RULE]: "off" } })))).toEqual([]);
  });

  test("is not condemned by a run that could not check its rule", async () => {
    expect(messages(await lintFiles(files({ rule: "unschedulable" })))).toEqual([]);
    expect(messages(await lintFiles(files({ rule: "daemonset-no-nodes" })))).toEqual([]);
    expect(messages(await lintFiles(files({ rule: "unschedulable" }, { nodePools: [{ name: "all" }] })))).toHaveLength(
      1,
    );
  });

  test("is in use if any cluster needs it", async () => {
    const clusters = { app: { paths: ["app"] }, vendor: { paths: ["vendor"] } };
    expect(brief(await lintFiles(files({ file: "vendor" }, { clusters })))).toEqual([`error ${RULE} Deployment/web`]);
  });
});

describe("the config file", () => {
  test.each([
    ["warning", { errors: 0, warnings: 1, notes: 0 }],
    ["note", { errors: 0, warnings: 0, notes: 1 }],
    [
      "off",
      {
        errors: 0,
        warnings: 0,
        notes: 0,
        notChecked: expect.arrayContaining([`${RULE}: turned off in the config file`]),
      },
    ],
  ])("can make a rule %s", async (severity, summary) => {
    const report = await lintFiles({ [CONFIG]: `rules: {${RULE}: ${severity}}\n`, "a.yaml": broken("web") });
    expect(report.summary).toMatchObject(summary);
  });

  test("can raise a warning, unused-suppression included", async () => {
    const files = {
      [CONFIG]: { rules: { "unused-suppression": "error" } },
      "a.yaml": configMap("a", {}, annotated(RULE, "why")),
    };
    expect(brief(await lintFiles(files))).toEqual(["error unused-suppression ConfigMap/a"]);
  });

  test("lints each of its clusters apart, with its own settings, and labels the findings", async () => {
    const clusters = { dev: { rules: { [RULE]: "warning" } }, prod: {}, staging: { snapshot: ["staging.yaml"] } };
    const files = {
      [CONFIG]: { paths: ["app"], clusters },
      "app/web.yaml": broken("web"),
      "staging.yaml": configMap("gone"),
    };
    const { findings } = await lintFiles(files);
    expect(findings.map(({ cluster, severity }) => `${cluster} ${severity}`)).toEqual(["prod error", "dev warning"]);
    expect(findings[0].fingerprint).not.toBe(findings[1].fingerprint);
  });
});
