// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- the declaration bundler ignores `include`
/// <reference path="./wasm.d.ts" />
import { fileURLToPath } from "node:url";
import grammarPath from "@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm";
import runtimePath from "web-tree-sitter/web-tree-sitter.wasm";

export const runtime = fileURLToPath(new URL(runtimePath, import.meta.url));
export const grammar = fileURLToPath(new URL(grammarPath, import.meta.url));
