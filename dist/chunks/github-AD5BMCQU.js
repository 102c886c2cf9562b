import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-62WC5DQ3.js";import"./chunk-75LK4YKP.js";import"./chunk-TQ5WOS4R.js";import"./chunk-BAXAKFNK.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{b as annotation,a as github};
