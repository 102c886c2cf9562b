import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{gd as a,hd as b}from"./chunk-A624UTEO.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{a as explain,b as explainClusters};
