import { compileGoRegexp, findAll } from "../../../../util/go-regexp.ts";
import { entry, list, object, scalar, type Value } from "../value.ts";
import { type Call, type Functions, giveUp, refuse, str } from "./call.ts";

const STEPS_PER_MILLISECOND = 100;
const INSTRUCTIONS_PER_STEP = 256;

function matchesOf({ scope: { budget } }: Call, subject: string, pattern: string): RegExpExecArray[] {
  let last = performance.now();
  // One search takes linear time, but finding every match may need a long search for each.
  const payForSearch = (): void => {
    const now = performance.now();
    budget.spend(1 + STEPS_PER_MILLISECOND * (now - last));
    last = now;
  };
  const regexp = compileGoRegexp(pattern) ?? giveUp();
  budget.afford((regexp.programSize() * subject.length) / INSTRUCTIONS_PER_STEP);
  const matches: RegExpExecArray[] = [];
  for (const match of findAll(regexp, subject)) {
    matches.push(match);
    payForSearch();
  }
  payForSearch();
  return matches;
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
