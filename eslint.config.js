import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

// What each folder of src/ may import besides itself. docs/architecture.md gives the reasons.
const BASE = ["util", "kube", "model"];
const LAYERS = {
  util: [],
  kube: ["util"],
  model: ["util", "kube"],
  cluster: BASE,
  apiserver: [...BASE, "redact", "cluster"],
  kubelet: [...BASE, "apiserver"],
  pools: [...BASE, "cluster"],
  order: [...BASE, "cluster"],
  scheduler: [...BASE, "cluster", "apiserver", "pools"],
  rules: [...BASE, "redact", "cluster", "apiserver", "kubelet", "pools", "order", "scheduler"],
  findings: [...BASE, "redact", "cluster", "rules"],
  report: BASE,
};
const TOP = ["lint", "explain", "index", "cli", "init", "webhook", "snapshot", "sources", "workspace", "baseline"];
const OUTSIDE_WORLD = ["fs", "fs/*", "child_process", "http", "https", "net"].map((name) => `node:${name}`);

const layerRules = Object.entries(LAYERS).map(([layer, allowed]) => {
  const forbidden = [...Object.keys(LAYERS), ...TOP].filter((other) => other !== layer && !allowed.includes(other));
  const patterns = [
    { regex: `^(\\.\\./)+(${forbidden.join("|")})(/|\\.ts$)`, message: "Imports point one way: see LAYERS." },
  ];
  if (layer !== "input") {
    patterns.push({
      group: OUTSIDE_WORLD,
      message: "Only input/ and the front ends touch files, processes or the network.",
    });
  }
  return { files: [`src/${layer}/**`], rules: { "no-restricted-imports": ["error", { patterns }] } };
});

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ["{src,action,scripts,bench}/**/*.ts"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true, allowBoolean: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      eqeqeq: "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: ":function CallExpression[callee.name='memoize']",
          message: "Each call adds a field to objects that may live for ever; use memoizeLocally.",
        },
      ],
    },
  },
  layerRules,
  {
    files: ["src/**/*.ts"],
    rules: {
      // This is typescript-eslint's copy of the rule, so that it adds to the layer rules rather than replacing them.
      "@typescript-eslint/no-restricted-imports": [
        "error",
        {
          patterns: [
            { regex: "/scheduler/(?!index\\.ts$)", message: "The scheduler's one entry point is its index.ts." },
          ],
        },
      ],
    },
  },
);
