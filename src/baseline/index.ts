export { compare } from "./compare.ts";
export { groupIntoClusterPairs } from "./pairing.ts";
