import type { Root } from "../../model/root.ts";
import type { LoadContext } from "../context.ts";
import { NO_CONTENTS, unreadable } from "../manifests.ts";

export interface TerraformInput {
  /** Every `.tf` and `.tofu` file of one apply. Local modules among them are not roots. */
  readonly files: readonly string[];
  /** Files that hold the output of `show -json`. */
  readonly plans: readonly string[];
  readonly sequence: number;
}

export interface TerraformOutput {
  readonly roots: readonly Root[];
  /** Absolute paths of files that `file()` or `templatefile()` read, which are not to be linted on their own. */
  readonly consumed: ReadonlySet<string>;
}

export function loadTerraform(
  { files, plans, sequence }: TerraformInput,
  context: LoadContext,
): Promise<TerraformOutput> {
  const problems = [...files, ...plans].map((file) => unreadable(context.display(file), "Terraform is not supported"));
  const root: Root = { ...NO_CONTENTS, problems, name: "terraform", applier: "terraform", sequence };
  return Promise.resolve({ roots: [root], consumed: new Set() });
}
