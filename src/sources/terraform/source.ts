// Terraform is evaluated during the search, because only evaluation tells which manifests and charts it reads.
import type { Root } from "../../model/root.ts";
import { ReadError } from "../../workspace/files.ts";
import type { LoadContext } from "../context.ts";
import type { Source, SourceCandidate } from "../source.ts";

interface Evaluated extends SourceCandidate {
  readonly roots: readonly Root[];
}

export const terraform: Source<Evaluated> = {
  name: "terraform",
  manual: { reads: "`.tf` and `.tofu` files, and plans", needs: "`helm`, for a `helm_release`" },
  async find({ files: paths, sequence }, { context }) {
    const files = paths.filter((path) => /\.(tf|tofu)(\.json)?$/.test(path));
    const plans = paths.filter((path) => path.endsWith(".json") && isPlan(path, context));
    if (files.length + plans.length === 0) return [];
    const { loadTerraform } = await import("./index.ts");
    const { roots, consumed } = await loadTerraform({ files, plans, sequence }, context);
    return [{ roots, claims: [...files, ...plans, ...consumed] }];
  },
  render: ({ roots }) => Promise.resolve(roots.map((root) => ({ ...root, isSelfApplied: true }))),
};

function isPlan(path: string, { workspace }: LoadContext): boolean {
  try {
    const { text } = workspace.readNamed(path);
    return /"format_version"\s*:/.test(text) && /"(resource_changes|planned_values)"\s*:/.test(text);
  } catch (error) {
    if (error instanceof ReadError) return false;
    throw error;
  }
}
