// What an Argo CD Application applies.
import { dirname, relative } from "node:path";
import picomatch from "picomatch";
import { nameOf } from "../../kube/identity.ts";
import { listAt, objectAt, type Path, textAt, textsAt, valueAt } from "../../util/json.ts";
import { childOf, type Field, fieldOf, type Resource } from "../../kube/resource.ts";
import type { GapCause } from "../../model/evidence.ts";
import type { InputProblem } from "../../model/problem.ts";
import type { LoadContext } from "../context.ts";
import { locateSource, type SourceReference } from "../applications/locate.ts";
import { withForwardSlashes } from "../../workspace/files.ts";
import { isChart } from "../helm/chart.ts";
import { type Release, remoteRelease, renderRelease } from "../helm/release.ts";
import { amend, type Amendment, amendmentsAt } from "../kustomize/amend.ts";
import { renderKustomization } from "../kustomize/build.ts";
import { readKustomization } from "../kustomize/file.ts";
import { layerOf } from "../kustomize/layers.ts";
import { joinContents, NO_CONTENTS, readManifestFile } from "../manifests/read.ts";
import { joinRendered, type Rendered, unseen } from "../rendering/rendered.ts";
import { unlistedResourcesIn } from "../rendering/unlisted.ts";
import { filesIn, hasManifestExtension } from "../../workspace/walk.ts";
import { valuesOf } from "./values.ts";
import { gapProblem } from "../rendering/gaps.ts";

/** The plugin that Argo CD's manual gives for `kustomize build --enable-helm`. */
const KUSTOMIZE_WITH_HELM = /^kustomize-(build-)?(with-|enable-)?helm$/;

/** One entry of `sources`, or the one `source`. */
export interface ApplicationSource {
  readonly spec: unknown;
  readonly at: Field;
  readonly reference: SourceReference;
}

export function sourcesOf(declarer: Resource, parentRepository?: string): ApplicationSource[] {
  const several = listAt(declarer.body, "spec", "sources").map((_, i): Path => ["spec", "sources", i]);
  const paths =
    several.length > 0
      ? several
      : [
          ["spec", "source"],
          ["spec", "sourceHydrator", "drySource"],
        ];
  return paths.flatMap((path) => {
    const spec = valueAt(declarer.body, ...path);
    if (spec === undefined) return [];
    const at = fieldOf(declarer, ...path);
    const reference = {
      declarer,
      parentRepository,
      path: textAt(spec, "path") ?? "",
      at: childOf(at, "path"),
      repository: textAt(spec, "repoURL") ?? "",
      isPinned: !/^(HEAD|main|master|)$/.test(textAt(spec, "targetRevision") ?? ""),
    };
    return { spec, at, reference };
  });
}

/** Whether it names a directory to render, rather than a remote chart or files that it only lends to another source. */
export function isDirectorySource({ spec }: ApplicationSource): boolean {
  return !textAt(spec, "chart") && (!!textAt(spec, "path") || textAt(spec, "ref") === undefined);
}

export function destinationOf({ body }: Resource): string {
  const written = textAt(body, "spec", "destination", "name") ?? textAt(body, "spec", "destination", "server") ?? "";
  return /^(https:\/\/kubernetes\.default\.svc.*)?$/.test(written) ? "in-cluster" : written;
}

export async function renderApplication(
  application: Resource,
  parentRepository: string | undefined,
  context: LoadContext,
): Promise<Rendered & { targets: string[]; repository?: string }> {
  const sources = sourcesOf(application, parentRepository);
  const written = textAt(application.body, "spec", "destination", "namespace");
  const destination = written === "" ? undefined : written;
  const namespace = destination ?? context.settings.namespace;
  const targets: string[] = [];
  let repository: string | undefined;

  const releaseOf = ({ spec }: ApplicationSource, chart: string): Release => ({
    resource: application,
    chart,
    version: textAt(spec, "targetRevision"),
    releaseName: textAt(spec, "helm", "releaseName") ?? application.name,
    namespace: textAt(spec, "helm", "namespace") ?? namespace,
    createNamespace: textsAt(application.body, "spec", "syncPolicy", "syncOptions").includes("CreateNamespace=true"),
  });

  function remoteChart(source: ApplicationSource, chart: string): Rendered {
    const values = valuesOf(source, sources, undefined, context);
    const releases = [remoteRelease(releaseOf(source, chart), values)];
    return { ...NO_CONTENTS, problems: values.problems, uses: values.uses, releases };
  }

  async function render(source: ApplicationSource): Promise<Rendered> {
    const { spec, at, reference } = source;
    const chart = textAt(spec, "chart");
    if (!isDirectorySource(source)) return chart ? remoteChart(source, chart) : NO_CONTENTS;
    const found = locateSource(reference, context);
    if (found.problem) {
      const isChartElsewhere =
        found.problem.rule === "unchecked" &&
        (valueAt(spec, "helm") !== undefined || reference.repository.startsWith("oci:"));
      const name = `${reference.repository}/${reference.path}`.split("/").findLast((step) => /\w/.test(step)) ?? "";
      return isChartElsewhere ? remoteChart(source, name) : unseen(destination, found.problem);
    }
    const directory = found.path;
    targets.push(directory);
    repository = reference.repository;
    const kustomization = readKustomization(directory, context);
    const isOnlyKustomize = !!kustomization && KUSTOMIZE_WITH_HELM.test(textAt(spec, "plugin", "name") ?? "");
    if (valueAt(spec, "plugin") !== undefined && !isOnlyKustomize) {
      return {
        ...unseen(
          destination,
          notRendered("not-run", application, "it is rendered by a plugin", childOf(at, "plugin")),
        ),
        uses: [directory],
      };
    }
    if (kustomization && valueAt(spec, "helm") === undefined) {
      const amended = amend(kustomization, amendmentsOf(source));
      // Whether files outside a kustomization may be loaded is the server's setting.
      return renderKustomization(layerOf(amended, context, [directory]), { namespace, unrestricted: true }, context);
    }
    if (!isChart(directory, context)) return readDirectory(source, directory, namespace, context);
    const request = { directory, wait: false, skipCrds: valueAt(spec, "helm", "skipCrds") === true, at: reference.at };
    return renderRelease(
      releaseOf(source, reference.path),
      valuesOf(source, sources, found, context),
      request,
      context,
    );
  }

  return { ...joinRendered(await Promise.all(sources.map(render))), targets, repository };
}

function notRendered(cause: GapCause, application: Resource, why: string, at: Field): InputProblem {
  const message = `what ${nameOf(application)} applies was not checked, because ${why}`;
  return gapProblem(cause, nameOf(application), {
    at,
    message,
    help: "render it yourself and pipe the output in with -",
    key: why,
  });
}

function amendmentsOf({ spec, at }: ApplicationSource): Amendment[] {
  const options = objectAt(spec, "kustomize");
  const field = childOf(at, "kustomize");
  const labels = [{ pairs: options.commonLabels, includeSelectors: options.labelWithoutSelector !== true }];
  const replicas = listAt(options, "replicas").map((it) => ({
    name: textAt(it, "name"),
    count: Number(textAt(it, "count")),
  }));
  return [
    ...amendmentsAt(options, field, ["namePrefix", "nameSuffix", "namespace", "patches", "components"]),
    { key: "replicas", value: replicas.filter(({ count }) => Number.isInteger(count)), at: childOf(field, "replicas") },
    { key: "labels", value: options.commonLabels ? labels : [], at: childOf(field, "commonLabels") },
  ];
}

function readDirectory(
  { spec, reference }: ApplicationSource,
  directory: string,
  namespace: string,
  context: LoadContext,
): Rendered {
  const { snapshot, configFile } = context.settings;
  const tree = context.workspace.walk(directory);
  const recurses = valueAt(spec, "directory", "recurse") === true;
  const all = recurses ? filesIn(tree) : tree.entries.filter((it) => typeof it === "string");
  // In these globs * also matches /.
  const [include, exclude] = ["include", "exclude"].map((key) => {
    const glob = textAt(spec, "directory", key);
    return glob ? picomatch(glob, { bash: true, dot: true }) : undefined;
  });
  const files = all.filter((path) => {
    const name = withForwardSlashes(relative(directory, path));
    return (include?.(name) ?? true) && !exclude?.(name) && path !== configFile && !snapshot.includes(path);
  });
  const isSkipped = (path: string): boolean =>
    !!context.workspace.tryRead(path)?.text.includes("+argocd:skip-file-rendering");
  const manifests = files.filter((path) => hasManifestExtension(path) && !isSkipped(path));
  const contents = joinContents(manifests.map((path) => readManifestFile(path, context, { namespace })));
  const hasJsonnet = files.some((path) => path.endsWith(".jsonnet"));
  const below = recurses ? [] : filesIn(tree).filter((path) => dirname(path) !== directory);
  const advice = {
    reason: `${nameOf(reference.declarer)} does not read subdirectories`,
    help: `add this to the source of ${nameOf(reference.declarer)}:\ndirectory:\n  recurse: true`,
  };
  const unlisted = unlistedResourcesIn(below, () => advice, context);
  return joinRendered([
    { ...contents, unlisted, uses: manifests.map((path) => context.workspace.canonical(path)) },
    ...(hasJsonnet
      ? [unseen(namespace, notRendered("unknown-format", reference.declarer, "it is written in Jsonnet", reference.at))]
      : []),
  ]);
}
