// Mirrors pkg/scheduler/framework/plugins/volumezone/volume_zone.go.
import { own } from "../../util/json.ts";
import { fieldOf, labelsOf } from "../../kube/resource.ts";
import { REGION, standardKey, ZONE } from "../../pools/labels.ts";
import { matchesTerms, termOf } from "../state/node-terms.ts";
import type { Filter } from "./filter.ts";

const REASONS = ["node(s) had no available volume zone"];
const KEYS = ["failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region", ZONE, REGION];

export const volumeZone: Filter = ({ claims }) => {
  if (claims.length === 0) return undefined;
  const needs = claims.flatMap((claim) => {
    if (claim.binding.state !== "bound") return [];
    const { volume } = claim.binding;
    return KEYS.flatMap((key) => {
      const values = own(labelsOf(volume), key)?.split("__");
      const at = fieldOf(volume, "metadata", "labels", key);
      return values && !values.includes("") ? [{ claim, volume, key, values, at }] : [];
    });
  });
  if (needs.length === 0) return undefined;
  return (nodeInfo) => {
    // A node with no zone labels at all is taken to be in a cluster of one zone.
    if (!KEYS.some((key) => nodeInfo.label(key))) return undefined;
    const misses = needs.flatMap(({ claim, volume, key, values, at }) => {
      const terms = [termOf([{ key: nodeInfo.label(key) ? key : standardKey(key), operator: "In", values, at }])];
      const matches = matchesTerms(nodeInfo, terms);
      return matches === "yes" ? [] : [{ claim, volume, terms, unknown: matches === "unknown" }];
    });
    const miss = misses.find(({ unknown }) => !unknown) ?? misses[0];
    return miss && { kind: "volumePlace", reasons: REASONS, ...miss };
  };
};
