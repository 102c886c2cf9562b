export { withBaseline } from "./baseline.ts";
export { resolveBase } from "./revision.ts";
export { withoutUntracked } from "./tracked.ts";
