// Picks out an apply's Terraform, so that the HCL parser is loaded only when there is some.
import type { LoadContext } from "../context.ts";
import { ReadError } from "../../workspace/files.ts";
import type { TerraformOutput } from "../terraform/index.ts";

/** `consumed` includes the Terraform files themselves. */
export async function terraformIn(
  paths: readonly string[],
  sequence: number,
  context: LoadContext,
): Promise<TerraformOutput> {
  const files = paths.filter((path) => /\.(tf|tofu)(\.json)?$/.test(path));
  const plans = paths.filter((path) => path.endsWith(".json") && isPlan(path, context));
  if (files.length + plans.length === 0) return { roots: [], consumed: new Set() };
  const { loadTerraform } = await import("../terraform/index.ts");
  const { roots, consumed } = await loadTerraform({ files, plans, sequence }, context);
  return { roots, consumed: new Set([...files, ...plans, ...consumed]) };
}

function isPlan(path: string, context: LoadContext): boolean {
  try {
    const { text } = context.workspace.readNamed(path);
    return /"format_version"\s*:/.test(text) && /"(resource_changes|planned_values)"\s*:/.test(text);
  } catch (error) {
    if (error instanceof ReadError) return false;
    throw error;
  }
}
