import type { Resource } from "../../kube/resource.ts";
import { examine } from "./validate-object.ts";

/** Whether any API server would refuse the object for a fault of its own, which a validation rule reports. */
export function isRefused(resource: Resource): boolean {
  // What the server has stored is valid, though a snapshot keeps only a part of it.
  if (resource.source !== "manifest" || resource.live?.origin === resource.origin) return false;
  const { unknownFields, undecodable, faults } = examine(resource);
  return (
    unknownFields.some(({ caveats }) => !caveats?.length) ||
    undecodable.some(({ undecided }) => !undecided) ||
    faults.some(
      ({ isLikely, isNewOnly, since, until }) => !isLikely && !(isNewOnly && resource.live) && !since && !until,
    )
  );
}
