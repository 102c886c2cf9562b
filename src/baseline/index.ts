export { compare } from "./compare.ts";
export { changedClusters } from "./pairing.ts";
