// Every table of edges, and the links that they give. docs/references.md lists them for users.
import type { ResourceType } from "../../kube/identity.ts";
import type { Resource } from "../../kube/resource.ts";
import { startsWithPath } from "../../util/json.ts";
import { memoize } from "../../util/memoize.ts";
import type { Cluster } from "../cluster.ts";
import { type Blocks, type Edge, type EdgeTable, follow, type Link } from "./edge.ts";
import { builtIn } from "./tables/built-in.ts";
import { certManager } from "./tables/cert-manager.ts";
import { cloudNativePg } from "./tables/cloudnative-pg.ts";
import { externalSecrets } from "./tables/external-secrets.ts";
import { flux } from "./tables/flux.ts";
import { gatewayApi } from "./tables/gateway-api.ts";
import { volSync } from "./tables/volsync.ts";
import { usualLinks } from "./usual-shapes.ts";

const TABLES: readonly EdgeTable[] = [builtIn, certManager, cloudNativePg, externalSecrets, flux, gatewayApi, volSync];

const EDGES = new Map(TABLES.flatMap((table) => Object.entries(table)));

export function edgesOf(type: ResourceType): readonly Edge[] {
  return EDGES.get(type) ?? [];
}

/** What an object names outside its pod template. */
export function linksOf(cluster: Cluster, from: Resource): Link[] {
  return edgesOf(from.type).flatMap((edge) => follow(cluster, from, edge));
}

export function linksBlocking(cluster: Cluster, from: Resource, blocks: Blocks): Link[] {
  return linksOf(cluster, from).filter(({ edge }) => edge.blocks === blocks);
}

/** The links of every object that the apply sends. */
export const appliedLinks = memoize((cluster: Cluster): Link[] =>
  cluster.applied.flatMap((resource) => {
    const known = linksOf(cluster, resource);
    const isNew = ({ at }: Link): boolean => !known.some((link) => startsWithPath(link.at.path, at.path));
    return [...known, ...usualLinks(resource).filter(isNew)];
  }),
);
