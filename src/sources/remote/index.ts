// Remote charts, bases and git sources. docs/remote-sources.md is the guide.
export { type GitReference, parseRemoteBase } from "./address.ts";
export { chartAt, type ChartReference, fetchChart } from "./charts.ts";
export { type Fetched, REMOTE_HELP, localCopiesOf, type Unavailable } from "./fetch.ts";
export { fetchManifest, fetchRepository } from "./git.ts";
export { atUsersFiles } from "./origins.ts";
export { isInRange } from "./versions.ts";
