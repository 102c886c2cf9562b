import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{Ec as b,Jc as c,b as a,gd as d}from"./chunks/chunk-A624UTEO.js";import"./chunks/chunk-VWADNKYK.js";import"./chunks/chunk-OLWGBJ6R.js";import"./chunks/chunk-F3672Q6E.js";export{a as UsageError,d as explain,b as lint,c as why};
