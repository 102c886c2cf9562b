import { join } from "node:path";
import { LoadContext } from "../../../src/sources/context.ts";
import { loadTerraform } from "../../../src/sources/terraform/index.ts";
import { DEFAULT_SETTINGS } from "../../../src/model/settings.ts";
import { project } from "../../support/project.ts";

/** The roots of these files. One whose name ends in plan.json is a plan. */
export async function load(files, { varFiles = [] } = {}) {
  const cwd = project(files);
  const paths = (names) => names.map((name) => join(cwd, name));
  const named = (pattern) => paths(Object.keys(files).filter((name) => pattern.test(name)));
  const context = new LoadContext({ cwd, settings: { ...DEFAULT_SETTINGS, paths: [cwd], varFiles: paths(varFiles) } });
  const input = { files: named(/\.(tf|tofu)$/), plans: named(/plan\.json$/), sequence: 0 };
  const { roots, consumed } = await loadTerraform(input, context);
  return { roots, root: roots[0], consumed: [...consumed].map((path) => context.display(path)), context };
}

export async function rootOf(hcl, files = {}) {
  return (await load({ "main.tf": hcl, ...files })).root;
}

/** The value of an expression, as JSON. */
export async function valueOf(expression, more = "", files = {}) {
  const root = await rootOf(`resource "probe" "it" {\n  value = [${expression}\n  ]\n}\n${more}`, files);
  if (root.problems.length > 0) throw new Error(root.problems[0].message);
  return root.declarations[0].body.spec.value[0];
}

/** A Deployment with `pod` in its pod's spec. */
export function deployment(name, pod = "", { container = "", outer = "" } = {}) {
  return `resource "kubernetes_deployment_v1" "${name}" {
  ${outer}
  metadata {
    name = "${name}"
  }
  spec {
    selector { match_labels = { app = "${name}" } }
    template {
      metadata { labels = { app = "${name}" } }
      spec {
        container {
          name  = "app"
          image = "example.com/app:1"
          ${container}
        }
        ${pod}
      }
    }
  }
}
`;
}
