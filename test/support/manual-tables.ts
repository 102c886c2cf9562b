// The tables of the manual that are made from the code. Each has its heading row first, and a page of its own.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { createProgram } from "../../src/cli/program.ts";
import { PRODUCERS } from "../../src/cluster/producers/index.ts";
import { RULES } from "../../src/rules/index.ts";
import { SOURCES } from "../../src/sources/registry.ts";
import { REPOSITORY } from "./bundle.ts";

const code = (text) => `\`${text}\``;
const byFirstCell = ([a], [b]) => a.localeCompare(b, "en");

function flagRows() {
  const program = createProgram();
  const rows = new Map();
  for (const command of [program, ...program.commands]) {
    for (const { flags, description, argChoices, defaultValue } of command.options) {
      const choices = argChoices?.map((it) => code(it) + (it === defaultValue ? " (default)" : "")).join(", ");
      const meaning = choices ? `${description}: ${choices}` : description;
      const row = rows.get(flags + meaning) ?? { flags, meaning, commands: [] };
      row.commands.push(command === program ? "lint" : command.name());
      rows.set(flags + meaning, row);
    }
  }
  return [...rows.values()].map(({ flags, meaning, commands }) => [code(flags), commands.join(", "), meaning]);
}

function inputRows() {
  const { inputs } = parse(readFileSync(join(REPOSITORY, "action.yml"), "utf8"));
  return Object.entries(inputs).map(([name, input]) => [
    code(name),
    input.description + (input.default ? ` Default is ${code(input.default)}.` : ""),
  ]);
}

const kindsOf = ({ types }) => (types === "custom" ? "any custom resource" : types.map(code).join(", "));

export const TABLES = [
  {
    name: "rules",
    page: "docs/rules.md",
    rows: () => [
      ["Rule", "Severity", "Reports"],
      ...RULES.map(({ id, severity, summary }) => [`[${id}](rules/${id}.md)`, severity, summary]).sort(byFirstCell),
    ],
  },
  { name: "flags", page: "docs/cli.md", rows: () => [["Flag", "Commands", "Meaning"], ...flagRows()] },
  { name: "inputs", page: "docs/pull-requests.md", rows: () => [["Input", "Meaning"], ...inputRows()] },
  {
    name: "sources",
    page: "docs/repositories.md",
    rows: () => [
      ["Source", "Reads", "Needs"],
      ...SOURCES.map(({ name, manual }) => [name, manual.reads, manual.needs]).sort(byFirstCell),
    ],
  },
  {
    name: "producers",
    page: "docs/references.md",
    rows: () => [["Resource", "Makes"], ...PRODUCERS.map((it) => [kindsOf(it), it.makes]).sort(byFirstCell)],
  },
];
