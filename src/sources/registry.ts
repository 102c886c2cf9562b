import { argocd } from "./argocd/source.ts";
import { flux } from "./flux/source.ts";
import { helm } from "./helm/source.ts";
import { kustomize } from "./kustomize/source.ts";
import { plain } from "./plain/source.ts";
import type { Source } from "./source.ts";
import { terraform } from "./terraform/source.ts";

/** Sources search in this order, so one that claims files comes before those that would take them. */
export const SOURCES: readonly Source[] = [terraform, plain, kustomize, helm, flux, argocd];
