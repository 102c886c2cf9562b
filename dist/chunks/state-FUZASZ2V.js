import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-CTUKEYSZ.js";import"./chunk-UBYKK57E.js";import"./chunk-A624UTEO.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{a as candidateAt,b as statesOf};
