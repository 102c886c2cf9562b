import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{e as a}from"./chunk-V7NEF63O.js";import"./chunk-CLAAVJPR.js";import"./chunk-TQ5WOS4R.js";import"./chunk-A624UTEO.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{a as markdown};
