import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{e as a}from"./chunk-MK4UMAWV.js";import"./chunk-75LK4YKP.js";import"./chunk-TQ5WOS4R.js";import"./chunk-BAXAKFNK.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{a as markdown};
