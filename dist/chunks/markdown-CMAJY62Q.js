import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{e as a}from"./chunk-7N2EQSFE.js";import"./chunk-TLAEUMNQ.js";import"./chunk-TQ5WOS4R.js";import"./chunk-TCBLRGOI.js";import"./chunk-TQXSW4UD.js";export{a as markdown};
