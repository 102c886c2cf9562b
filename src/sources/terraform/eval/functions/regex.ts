// Terraform's expressions run in linear time and JavaScript's may not, so each runs under a time limit.
import { type Context, createContext, Script } from "node:vm";
import { BudgetExceeded, TERRAFORM_LIMITS } from "../scope.ts";
import { entry, list, object, scalar, type Value } from "../value.ts";
import { type Call, type Functions, giveUp, refuse, str } from "./call.ts";

let runner: { script: Script; context: Context } | undefined;

function matchesOf({ scope }: Call, subject: string, pattern: string): RegExpExecArray[] {
  // These mean something else to JavaScript.
  if (/\[:\w+:\]|\\[AzpPQ]/.test(pattern)) giveUp();
  let expression: RegExp;
  try {
    const flags = /^\(\?([ims]+)\)/.exec(pattern);
    expression = new RegExp(pattern.slice(flags?.[0].length).replaceAll("(?P<", "(?<"), `g${flags?.[1] ?? ""}`);
  } catch {
    giveUp();
  }
  runner ??= { script: new Script("run()"), context: createContext() };
  let matches: RegExpExecArray[] = [];
  runner.context.run = (): void => void (matches = [...subject.matchAll(expression)]);
  const started = performance.now();
  try {
    runner.script.runInContext(runner.context, { timeout: TERRAFORM_LIMITS.regexSeconds * 1000 });
  } catch {
    throw new BudgetExceeded();
  }
  // Many slow matches must not add up to more than a few that time out.
  scope.budget.spend(matches.length + 100 * Math.ceil(performance.now() - started));
  // Go skips an empty match that touches the one before it.
  return matches.filter(({ 0: match, index }, i) => {
    const previous = matches[i - 1];
    return match !== "" || !previous || previous.index + previous[0].length < index;
  });
}

export function replaceMatches(call: Call, subject: string, pattern: string, replacement: string): string {
  let [result, done] = ["", 0];
  for (const match of matchesOf(call, subject, pattern)) {
    const expanded = replacement.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_, braced?: string, bare?: string) => {
      const name = braced ?? bare;
      const group =
        name === undefined ? "$" : ((/^\d+$/.test(name) ? match[Number(name)] : match.groups?.[name]) ?? "");
      call.scope.budget.spend(1 + (group.length >> 5));
      return group;
    });
    result += subject.slice(done, match.index) + expanded;
    done = match.index + match[0].length;
  }
  return result + subject.slice(done);
}

function captures(match: RegExpExecArray, { at }: Call): Value {
  const valueOf = (group: string | undefined): Value => scalar(group ?? null, at);
  if (match.groups)
    return object(
      Object.entries(match.groups).map(([name, group]) => entry(name, valueOf(group))),
      at,
    );
  return match.length > 1 ? list(match.slice(1).map(valueOf), at) : valueOf(match[0]);
}

const matchesIn = (call: Call): RegExpExecArray[] => matchesOf(call, str(call.args[1]), str(call.args[0]));

export const REGEX_FUNCTIONS: Functions = {
  regex: (call) => captures(matchesIn(call)[0] ?? refuse(), call),
  regexall: (call) => matchesIn(call).map((match) => captures(match, call)),
};
