import { annotationOf, type Resource } from "../../kube/resource.ts";
import { APPLICATION, APPLICATION_SET, ARGO_HOOK, ARGO_WAVE } from "../../model/applications.ts";
import type { Source } from "../source.ts";

export const argocd: Source = {
  name: "argocd",
  manual: {
    reads: "Applications and ApplicationSets, and what they point at",
    needs: "`kustomize` or `helm`, if the source does",
  },
  applications: {
    types: [APPLICATION, APPLICATION_SET],
    mayBeIn: (text) =>
      (text.includes("argoproj.io/v") && text.includes("Application")) || text.includes("argoproj.io/secret-type"),
    load: async () => (await import("./controller.ts")).argoController,
  },
  impliedApplier: (resources) => (resources.some(hasHookOrWave) ? "argocd" : undefined),
};

function hasHookOrWave(resource: Resource): boolean {
  return (annotationOf(resource, ARGO_HOOK) ?? annotationOf(resource, ARGO_WAVE)) !== undefined;
}
