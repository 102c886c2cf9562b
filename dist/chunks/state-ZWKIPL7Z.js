import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-TRRRSVZS.js";import"./chunk-3VDP5LPW.js";import"./chunk-LPDRJP6C.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{a as candidateAt,b as statesOf};
