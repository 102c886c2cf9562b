// Follows the Flux and Argo CD applications in a root, and those in what they apply, a generation at a time.
import { keyOf, nameOf } from "../../kube/identity.ts";
import { textAt } from "../../util/json.ts";
import { fieldOf, type Resource } from "../../kube/resource.ts";
import {
  APPLICATION,
  APPLICATION_SET,
  FLUX_KUSTOMIZATION,
  HELM_RELEASE,
  isDeclarer,
} from "../../model/applications.ts";
import { type Applier, lineageOf } from "../../model/root.ts";
import { destinationOf, renderApplication } from "../argocd/application.ts";
import { generateApplications } from "../argocd/application-set.ts";
import type { LoadContext } from "../context.ts";
import {
  buildFluxKustomization,
  readFluxBuild,
  sourceOfKustomization,
  variableSourcesOf,
} from "../flux/kustomization.ts";
import { remoteHelmRelease, renderHelmRelease, sourceOfRelease } from "../flux/release.ts";
import { isChart } from "../helm/chart.ts";
import { type Rendered, unseen } from "../rendering/rendered.ts";
import type { Draft } from "../root-builder.ts";
import { Scope } from "./scope.ts";
import { locateSource } from "./locate.ts";

const DEEPEST = 12;
const MOST_APPLICATIONS = 5000;

interface Child {
  readonly declarer: Resource;
  readonly parent: Draft;
}

/** A root that is built, and is read once the variables that its siblings define are known. */
type Pending = () => Draft;

/** The roots below `top`, parents first. `known` are objects that its applications may refer to. */
export async function followApplications(
  top: Draft,
  context: LoadContext,
  known: readonly Resource[] = [],
): Promise<Draft[]> {
  const scope = new Scope(context.snapshot);
  scope.add(known);
  const followed = new Set<string>();
  const found: Draft[] = [];

  function childrenOf(parent: Draft): Child[] {
    const declarers = parent.resources.filter(isDeclarer).flatMap((resource) => {
      if (resource.type !== APPLICATION_SET) return resource;
      const { applications, problems } = generateApplications(resource, parent.repository, context);
      parent.problems = [...parent.problems, ...problems];
      if (problems.length > 0) {
        const { unseenNamespaces = [] } = unseen(
          textAt(resource.body, "spec", "template", "spec", "destination", "namespace"),
        );
        parent.unseenNamespaces = [...(parent.unseenNamespaces ?? []), ...unseenNamespaces];
      }
      return applications;
    });
    return declarers.filter((declarer) => isNew(declarer, parent)).map((declarer) => ({ declarer, parent }));
  }

  function isNew(declarer: Resource, parent: Draft): boolean {
    const lineage = lineageOf(parent);
    const isSame = (other?: Resource): boolean =>
      other?.type === declarer.type && other.name === declarer.name && other.origin.file === declarer.origin.file;
    // An application that applies itself is known by its file: its namespace may be set only by the build.
    const self = lineage.find(
      ({ declaredBy }) =>
        isSame(declaredBy) && (!declaredBy?.body.metadata?.namespace || declaredBy.namespace === declarer.namespace),
    );
    if (self === parent) self.declaredBy = declarer;
    const key = [keyOf(declarer), declarer.origin.file, declarer.type === APPLICATION && destinationOf(declarer)].join(
      "\n",
    );
    if (self || followed.has(key)) return false;
    followed.add(key);
    if (lineage.length <= DEEPEST && followed.size <= MOST_APPLICATIONS) return true;
    const message = `${nameOf(declarer)} was not followed, because applications nest more than ${DEEPEST} deep or number more than ${MOST_APPLICATIONS}`;
    parent.problems = [
      ...parent.problems,
      {
        rule: "unchecked",
        at: fieldOf(declarer),
        message,
        help: "check that no application applies a renamed copy of itself",
      },
    ];
    return false;
  }

  for (let generation = [top]; generation.length > 0; found.push(...generation)) {
    for (const { resources } of generation) scope.add(resources);
    const children = generation.flatMap(childrenOf);
    const wanted = new Set(children.flatMap(({ declarer }) => variableSourcesOf(declarer)));
    const pending = await Promise.all(children.map((child) => start(child, wanted, scope, context)));
    generation = pending.flatMap((finish) => finish?.() ?? []);
  }
  return found;
}

function draftOf(
  { declarer, parent }: Child,
  applier: Applier,
  rendered: Rendered & Pick<Draft, "targets" | "repository">,
  context: LoadContext,
): Draft {
  const [target] = rendered.targets ?? [];
  const remote = textAt(declarer.body, "spec", "kubeConfig", "secretRef", "name");
  return {
    ...rendered,
    name: nameOf(declarer),
    applier,
    sequence: parent.sequence,
    declaredBy: declarer,
    parent,
    directory: target === undefined ? undefined : context.display(target),
    destination: declarer.type === APPLICATION ? destinationOf(declarer) : (remote ?? parent.destination),
  };
}

async function start(
  child: Child,
  wanted: ReadonlySet<string>,
  scope: Scope,
  context: LoadContext,
): Promise<Pending | undefined> {
  const { declarer, parent } = child;
  const ready = (applier: Applier, rendered: Parameters<typeof draftOf>[2]): Pending => {
    return () => draftOf(child, applier, rendered, context);
  };
  if (declarer.type === APPLICATION)
    return ready("argocd", await renderApplication(declarer, parent.repository, context));

  const written =
    declarer.type === FLUX_KUSTOMIZATION ? sourceOfKustomization(declarer, scope) : sourceOfRelease(declarer, scope);
  const reference = written && { ...written, parentRepository: parent.repository };
  const source = reference && locateSource(reference, context);
  const place = { targets: source?.path === undefined ? [] : [source.path], repository: reference?.repository };
  if (declarer.type === HELM_RELEASE || !source) {
    if (reference && source?.path !== undefined && isChart(source.path, context)) {
      return ready("helm", { ...(await renderHelmRelease(reference, source.path, scope, context)), ...place });
    }
    parent.releases = [...(parent.releases ?? []), remoteHelmRelease(declarer, scope, context)];
    if (source?.problem?.rule === "parse-error") parent.problems = [...parent.problems, source.problem];
    return undefined;
  }
  if (source.problem) return ready("flux", unseen(textAt(declarer.body, "spec", "targetNamespace"), source.problem));

  const build = await buildFluxKustomization(declarer, source, scope, context);
  const definesVariables = [...wanted].some((name) => build.text.includes(`\n  name: ${name}\n`));
  if (definesVariables)
    scope.add(build.read(build.text).resources.filter(({ type }) => type === "ConfigMap" || type === "Secret"));
  const read = (): Parameters<typeof draftOf>[2] => ({ ...readFluxBuild(declarer, build, scope), ...place });
  return variableSourcesOf(declarer).length === 0
    ? ready("flux", read())
    : () => draftOf(child, "flux", read(), context);
}
