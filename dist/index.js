import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{Dc as b,Ic as c,b as a,fd as d}from"./chunks/chunk-BAXAKFNK.js";import"./chunks/chunk-VWADNKYK.js";import"./chunks/chunk-OLWGBJ6R.js";import"./chunks/chunk-F3672Q6E.js";export{a as UsageError,d as explain,b as lint,c as why};
