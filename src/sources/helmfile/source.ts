// helmfile. A plain file is read as it is; a templated one is first built by the user's helmfile.
import type { Source, SourceCandidate } from "../source.ts";

export interface HelmfileCandidate extends SourceCandidate {
  readonly path: string;
}

const HELMFILE = /(^|[\\/])(helmfile\.ya?ml|helmfile\.d[\\/][^\\/]+\.ya?ml)(\.gotmpl)?$/;

export const helmfile: Source<HelmfileCandidate> = {
  name: "helmfile",
  manual: {
    reads: "the releases of a helmfile, for each environment",
    needs: "`helm`; `helmfile` and `--allow-exec` if it is templated",
  },

  async find({ files }, { context }) {
    const found = files.filter((path) => HELMFILE.test(path));
    if (found.length === 0) return [];
    const { candidateAt } = await import("./state.ts");
    return found.map((path) => candidateAt(context.workspace.canonical(path), context));
  },

  render: async ({ path }, services) => (await import("./releases.ts")).helmfileRoots(path, services),
};
