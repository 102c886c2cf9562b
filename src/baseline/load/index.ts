export { withBaseline } from "./baseline.ts";
export { resolveBase } from "../../workspace/git/revision.ts";
export { withoutUntracked } from "./tracked.ts";
