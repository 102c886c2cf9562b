import { argocd } from "./argocd/source.ts";
import { commands } from "./commands/source.ts";
import { fleet } from "./fleet/source.ts";
import { flux } from "./flux/source.ts";
import { helm } from "./helm/source.ts";
import { helmfile } from "./helmfile/source.ts";
import { jsonnet } from "./jsonnet/source.ts";
import { kustomize } from "./kustomize/source.ts";
import { plain } from "./plain/source.ts";
import type { Source } from "./source.ts";
import { templates } from "./templates/source.ts";
import { terraform } from "./terraform/source.ts";

/** Sources search in this order, so one that claims files comes before those that would take them. */
export const SOURCES: readonly Source[] = [
  commands,
  terraform,
  fleet,
  plain,
  helmfile,
  kustomize,
  helm,
  jsonnet,
  templates,
  flux,
  argocd,
];
