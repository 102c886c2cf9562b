import { FLUX_KUSTOMIZATION, HELM_RELEASE } from "../../model/applications.ts";
import type { Source } from "../source.ts";

export const flux: Source = {
  name: "flux",
  applications: {
    types: [FLUX_KUSTOMIZATION, HELM_RELEASE],
    mayBeIn: (text) => /\.fluxcd\.io\/v\d/.test(text),
    load: async () => (await import("./controller.ts")).fluxController,
  },
};
