// One graph of references. A pod template's are in pods.ts; those of every other kind are rows in tables/.
export type { Blocks, Edge, Link } from "./edge.ts";
export { appliedLinks, edgesOf, linksBlocking, linksOf } from "./links.ts";
export { GATEWAY, REFERENCE_GRANT } from "./tables/gateway-api.ts";
export { type Mount, type Reference, referencesOf, secretProviderLinks, type Use } from "./pods.ts";
