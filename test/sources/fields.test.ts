// Holds the field tables against the fields of upstream's Go types, at the versions that the tables name.
import { expect, it } from "vitest";
import { ARGO_FIELDS } from "../../src/sources/argocd/fields.ts";
import { FLUX_FIELDS } from "../../src/sources/flux/fields.ts";
import { configMap } from "../support/objects.ts";
import { lintFiles } from "../support/project.ts";
import { application } from "../support/rendering.ts";

const UPSTREAM = `
Application spec source destination project syncPolicy ignoreDifferences info revisionHistoryLimit sources sourceHydrator
Application spec.source repoURL path targetRevision helm kustomize directory plugin chart ref name tagPrefix
Application spec.source.helm valueFiles parameters releaseName values fileParameters version passCredentials ignoreMissingValueFiles skipCrds valuesObject namespace kubeVersion apiVersions skipTests skipSchemaValidation
Application spec.source.kustomize namePrefix nameSuffix images commonLabels version commonAnnotations forceCommonLabels forceCommonAnnotations namespace commonAnnotationsEnvsubst replicas patches components ignoreMissingComponents labelWithoutSelector kubeVersion apiVersions labelIncludeTemplates
Application spec.source.directory recurse jsonnet exclude include disableExtensionFilter
Application spec.source.directory.jsonnet extVars tlas libs
Application spec.destination server namespace name
Application spec.syncPolicy automated syncOptions retry managedNamespaceMetadata
Application spec.sourceHydrator drySource syncSource hydrateTo
AppProject spec sourceRepos destinations description roles clusterResourceWhitelist namespaceResourceBlacklist orphanedResources syncWindows namespaceResourceWhitelist signatureKeys clusterResourceBlacklist sourceNamespaces permitOnlyProjectScopedClusters destinationServiceAccounts sourceIntegrity
ApplicationSet spec goTemplate generators template syncPolicy strategy preservedFields goTemplateOptions applyNestedSelectors ignoreApplicationDifferences templatePatch
ApplicationSet spec.generators.* list clusters git scmProvider clusterDecisionResource pullRequest matrix merge selector plugin
ApplicationSet spec.generators.*.list elements template elementsYaml
ApplicationSet spec.generators.*.clusters selector template values flatList
ApplicationSet spec.generators.*.git repoURL directories files revision requeueAfterSeconds template pathParamPrefix values
ApplicationSet spec.generators.*.matrix generators template
ApplicationSet spec.generators.*.merge generators mergeKeys template
Kustomization spec commonMetadata dependsOn decryption interval retryInterval kubeConfig path postBuild prune deletionPolicy healthChecks namePrefix nameSuffix patches images serviceAccountName sourceRef suspend targetNamespace timeout force wait buildMetadata components ignoreMissingComponents healthCheckExprs ignore
Kustomization spec.postBuild substituteStrategy substitute substituteFrom
HelmRelease spec chart chartRef interval kubeConfig suspend releaseName targetNamespace storageNamespace dependsOn timeout maxHistory serviceAccountName persistentClient driftDetection install upgrade test rollback uninstall valuesFrom values commonMetadata postRenderers postRenderStrategy waitStrategy healthCheckExprs
HelmRelease spec.install timeout strategy remediation disableTakeOwnership disableWait disableWaitForJobs disableHooks disableOpenAPIValidation disableSchemaValidation replace skipCRDs crds createNamespace serverSideApply
HelmRelease spec.upgrade timeout strategy remediation disableTakeOwnership disableWait disableWaitForJobs disableHooks disableOpenAPIValidation disableSchemaValidation force preserveValues cleanupOnFail crds serverSideApply chartNameChangeStrategy
HelmRelease spec.chart.spec chart version sourceRef interval reconcileStrategy valuesFiles ignoreMissingValuesFiles verify
HelmRelease spec.postRenderers.*.kustomize patches images
GitRepository spec url secretRef provider serviceAccountName interval timeout ref verify proxySecretRef ignore suspend recurseSubmodules include sparseCheckout
OCIRepository spec url ref layerSelector provider secretRef verify serviceAccountName certSecretRef proxySecretRef interval timeout ignore insecure suspend
HelmRepository spec url secretRef certSecretRef passCredentials interval insecure timeout suspend accessFrom type provider
HelmChart spec chart version sourceRef interval reconcileStrategy valuesFiles ignoreMissingValuesFiles suspend verify
Bucket spec provider bucketName endpoint sts insecure region prefix secretRef serviceAccountName certSecretRef proxySecretRef interval timeout ignore suspend
`;

it.each(
  UPSTREAM.trim()
    .split("\n")
    .map((line) => line.split(" ")),
)("each field of %s %s is in one group", (kind, path, ...fields) => {
  const grouped = Object.values({ ...ARGO_FIELDS, ...FLUX_FIELDS }[kind][path])
    .join(" ")
    .split(/\s+/);
  expect(fields.filter((field) => grouped.filter((it) => it === field).length !== 1)).toEqual([]);
});

it("a field that is not modelled, or not known, is a named gap, and the rest is checked", async () => {
  const app = application("web", { path: "web", tagPrefix: "v", directory: { recursive: true } });
  const { summary } = await lintFiles({ "app.yaml": app, "web/a.yaml": configMap("a") });
  expect(summary.resources).toBe(2);
  expect(summary.coverage.unseen.map(({ name }) => name.split(" ")[0])).toEqual([
    "spec.source.tagPrefix",
    "spec.source.directory.recursive",
  ]);
});

it("a field that is one level off is an error that says where it belongs", async () => {
  const misplaced = application("web", { path: "web" }, { targetRevision: "main" });
  const { findings } = await lintFiles({ "app.yaml": misplaced, "web/a.yaml": configMap("a") });
  expect(findings).toMatchObject([
    { rule: "unknown-field", severity: "error", help: expect.stringContaining("spec.source") },
  ]);
});
