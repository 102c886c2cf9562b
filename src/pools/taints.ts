import { isObject } from "../util/json.ts";
import { isUnknown } from "../kube/unknown.ts";
import type { Declared } from "./declared.ts";
import type { PoolTaint } from "./pool.ts";

const EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

/** Reads `{key, value, effect}` or `key=value:Effect`. */
export function taintFrom(declared: Declared): PoolTaint {
  const { at, text = "" } = declared;
  if (isObject(declared.value)) {
    const [key, value, effect] = ["key", "value", "effect"].map((name) => declared.get(name).text);
    return { key, value: value === "" ? undefined : value, effect: effectFrom(effect), at };
  }
  const [, key = text, value, effect] = /^([^=:]*)(?:=([^:]*))?:(.*)$/.exec(text) ?? [];
  return { key, value: value === "" ? undefined : value, effect: effectFrom(effect), at };
}

/** Reads taints from a list, or from a map whose keys are only names for its entries. */
export function taintsFrom(declared: Declared): PoolTaint[] {
  return declared.values.map(taintFrom);
}

/** Normalizes an effect, since Terraform's providers write `NO_SCHEDULE` for `NoSchedule`. */
function effectFrom(text: string | undefined): string | undefined {
  return EFFECTS.find((effect) => effect.toLowerCase() === text?.replaceAll("_", "").toLowerCase()) ?? text;
}

export function isReadable({ key, effect }: PoolTaint): boolean {
  return key !== undefined && !isUnknown(key) && effect !== undefined && EFFECTS.includes(effect);
}

const STARTUP_TAINT =
  /^((startup|status|ignore)-taint\.cluster-autoscaler\.kubernetes\.io|readiness\.k8s\.io)\/|\/(agent-not-ready|uninitialized|unregistered)$/;

/** An agent on the node lifts a startup taint once that agent runs, so pods need not tolerate it. */
export function isStartupTaint({ key = "" }: PoolTaint): boolean {
  return STARTUP_TAINT.test(key);
}

export const CONTROL_PLANE = "node-role.kubernetes.io/control-plane";

export function noSchedule(key: string, value?: string): PoolTaint {
  return { key, value, effect: "NoSchedule" };
}
