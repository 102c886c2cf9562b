// Follows Argo CD Applications and ApplicationSets.
import { APPLICATION_SET } from "../../model/applications.ts";
import { textAt } from "../../util/json.ts";
import type { Controller } from "../applications/controller.ts";
import { unseen } from "../rendering/rendered.ts";
import { destinationOf, isDirectorySource, renderApplication, sourcesOf } from "./application.ts";
import { generateApplications } from "./application-set.ts";

export const argoController: Controller = {
  references: (application) =>
    sourcesOf(application)
      .filter(isDirectorySource)
      .map(({ reference }) => reference),
  async render({ application, parentRepository }, { context }) {
    const rendered = await renderApplication(application, parentRepository, context);
    return () => ({ ...rendered, applier: "argocd", destination: destinationOf(application) });
  },
  generate(set, parentRepository, context) {
    if (set.type !== APPLICATION_SET) return undefined;
    const { applications, problems } = generateApplications(set, parentRepository, context);
    const namespace = textAt(set.body, "spec", "template", "spec", "destination", "namespace");
    return { ...unseen(namespace, ...problems), applications };
  },
  variantOf: destinationOf,
  mayBeAppliedByHand: true,
};
