import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{cd as a,dd as b}from"./chunk-LPDRJP6C.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{a as explain,b as explainClusters};
