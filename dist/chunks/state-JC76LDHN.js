import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-MEYBM54F.js";import"./chunk-ETHXYAZR.js";import"./chunk-VHCD5DQS.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{a as candidateAt,b as statesOf};
