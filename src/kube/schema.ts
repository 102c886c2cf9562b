import generated from "../../schemas/kubernetes.json" with { type: "json" };
import { own } from "../util/json.ts";
import { memoizeText } from "../util/memoize.ts";

/** A key of `types`, a scalar such as `int32` or `quantity`, `any`, a list `[]T` or a map `{}T`. */
export type TypeName = string;

export interface KindInfo {
  readonly type: TypeName;
  readonly plural: string;
  readonly namespaced: boolean;
}

/** What `npm run schemas` reads from an API server. */
export interface ApiSchema {
  readonly version: string;
  /** By apiVersion, then by kind. */
  readonly kinds: Readonly<Record<string, Readonly<Record<string, KindInfo>>>>;
  readonly types: Readonly<Record<TypeName, Readonly<Record<string, TypeName>>>>;
}

export const apiSchema: ApiSchema = generated;

export const groupOf = memoizeText((apiVersion): string =>
  apiVersion.slice(0, Math.max(0, apiVersion.lastIndexOf("/"))),
);

const builtInGroups = new Set(["extensions", ...Object.keys(apiSchema.kinds).map(groupOf)]);
const versionsByKind = new Map<string, string[]>();
for (const [apiVersion, kinds] of Object.entries(apiSchema.kinds)) {
  for (const kind of Object.keys(kinds)) versionsByKind.set(kind, [...(versionsByKind.get(kind) ?? []), apiVersion]);
}

export function isBuiltInGroup(group: string): boolean {
  return builtInGroups.has(group);
}

/** The apiVersions that serve a built-in kind, the preferred one first. */
export function versionsOf(kind: string): readonly string[] {
  return versionsByKind.get(kind) ?? [];
}

export function servedKind(apiVersion: string, kind: string): KindInfo | undefined {
  return own(own(apiSchema.kinds, apiVersion), kind);
}

export function preferredKind(kind: string): KindInfo | undefined {
  return servedKind(versionsOf(kind)[0] ?? "", kind);
}
