// Every field of Argo CD's types, as of 3.6.0: pkg/apis/application/v1alpha1/types.go and applicationset_types.go.
import type { FieldGroups, FieldTable } from "../applications/fields.ts";

const SOURCE: FieldTable = {
  "": {
    modelled: "chart directory helm kustomize path plugin ref repoURL targetRevision",
    inert: "name",
    gaps: "tagPrefix",
  },
  ".helm": {
    modelled: `apiVersions fileParameters ignoreMissingValueFiles kubeVersion namespace parameters releaseName skipCrds
      skipSchemaValidation valueFiles values valuesObject`,
    // A test hook is never applied.
    inert: "passCredentials skipTests version",
  },
  ".kustomize": {
    modelled: `apiVersions commonAnnotations commonLabels components ignoreMissingComponents images kubeVersion
      labelIncludeTemplates labelWithoutSelector namePrefix nameSuffix namespace patches replicas`,
    // A variable in an annotation stays a placeholder.
    inert: "commonAnnotationsEnvsubst forceCommonAnnotations forceCommonLabels version",
  },
  ".directory": { modelled: "disableExtensionFilter exclude include jsonnet recurse" },
  ".directory.jsonnet": { modelled: "extVars libs tlas" },
};

const sourceAt = (prefix: string): [string, FieldGroups][] =>
  Object.entries(SOURCE).map(([path, groups]) => [prefix + path, groups]);

const APPLICATION_SPEC: FieldGroups = {
  modelled: "destination project source sourceHydrator sources syncPolicy",
  inert: "ignoreDifferences info revisionHistoryLimit",
};

export const ARGO_FIELDS: Readonly<Record<"Application" | "ApplicationSet" | "AppProject", FieldTable>> = {
  Application: {
    spec: APPLICATION_SPEC,
    "spec.destination": { modelled: "name namespace server" },
    "spec.syncPolicy": { modelled: "automated managedNamespaceMetadata syncOptions", inert: "retry" },
    "spec.sourceHydrator": { modelled: "drySource", inert: "hydrateTo syncSource" },
    ...Object.fromEntries(["spec.source", "spec.sources.*", "spec.sourceHydrator.drySource"].flatMap(sourceAt)),
  },
  ApplicationSet: {
    spec: {
      modelled: "generators goTemplate template templatePatch",
      inert: "applyNestedSelectors goTemplateOptions ignoreApplicationDifferences preservedFields strategy syncPolicy",
    },
    "spec.template": { modelled: "metadata spec" },
    "spec.template.spec": APPLICATION_SPEC,
    // The last four ask a server. What they make is a gap, or one Application whose parameters are unknown.
    "spec.generators.*": {
      modelled: "clusters git list matrix merge selector clusterDecisionResource plugin pullRequest scmProvider",
    },
    "spec.generators.*.list": { modelled: "elements elementsYaml template" },
    "spec.generators.*.clusters": { modelled: "flatList selector template values" },
    "spec.generators.*.git": {
      modelled: "directories files pathParamPrefix repoURL revision template values",
      inert: "requeueAfterSeconds",
    },
    "spec.generators.*.matrix": { modelled: "generators template" },
    "spec.generators.*.merge": { modelled: "generators mergeKeys template" },
  },
  AppProject: {
    spec: {
      modelled:
        "clusterResourceBlacklist clusterResourceWhitelist destinations namespaceResourceBlacklist namespaceResourceWhitelist sourceRepos",
      inert:
        "description destinationServiceAccounts orphanedResources roles signatureKeys sourceIntegrity sourceNamespaces syncWindows",
      gaps: "permitOnlyProjectScopedClusters",
    },
  },
};
