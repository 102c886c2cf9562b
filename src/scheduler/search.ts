// Whether some choice of hosts places every pod, where the first choice did not.
import { allFits, assume, eligibleFor } from "./judge.ts";
import type { Pod } from "./pod.ts";
import type { World } from "./world.ts";

export type Existence = "exists" | "impossible" | "undecided";

/** In hosts judged. It keeps a search to a small part of a second. */
const BUDGET = 40_000;
const MOST_PODS = 300;

/** Tries every host for each pod in turn. Equal pods on the same hosts are one state, whatever their order. */
export function searchPlacement(pods: readonly Pod[], start: World): Existence {
  if (pods.length > MOST_PODS) return "undecided";
  const world = start.fork();
  const seen = new Set<string>();
  const chosen: string[] = [];
  let budget = BUDGET;

  function search(depth: number): Existence {
    const pod = pods[depth];
    if (!pod) return "exists";
    const { nodes, offers } = eligibleFor(pod, world);
    budget -= nodes.length + offers.length + depth;
    if (budget < 0) return "undecided";
    for (const { host } of allFits(pod, world)) {
      const resident = assume(pod, host, world);
      chosen.push(`${pods.indexOf(pod)} ${resident.host}`);
      const state = chosen.toSorted().join();
      const result = seen.has(state) ? "impossible" : search(depth + 1);
      seen.add(state);
      chosen.pop();
      world.evict(resident);
      if (result !== "impossible") return result;
    }
    return "impossible";
  }
  return search(0);
}
