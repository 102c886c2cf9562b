import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{Ac as b,Fc as c,b as a,cd as d}from"./chunks/chunk-LPDRJP6C.js";import"./chunks/chunk-VWADNKYK.js";import"./chunks/chunk-OLWGBJ6R.js";import"./chunks/chunk-F3672Q6E.js";export{a as UsageError,d as explain,b as lint,c as why};
