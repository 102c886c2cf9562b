import { FLUX_KUSTOMIZATION, HELM_RELEASE } from "../../model/applications.ts";
import type { Source } from "../source.ts";

export const flux: Source = {
  name: "flux",
  manual: {
    reads: "Kustomizations and HelmReleases, and what they point at",
    needs: "`kustomize`; `helm` for a HelmRelease",
  },
  applications: {
    types: [FLUX_KUSTOMIZATION, HELM_RELEASE],
    mayBeIn: (text) => /\.fluxcd\.io\/v\d/.test(text),
    load: async () => (await import("./controller.ts")).fluxController,
  },
};
