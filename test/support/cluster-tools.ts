import { toolFolder } from "../../scripts/tools.ts";

/** Installs once, before test files could race to do it. */
export function setup() {
  toolFolder("controlPlane");
}
