import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-7RFRYMIG.js";import"./chunk-HHBSLHBR.js";import"./chunk-TQ5WOS4R.js";import"./chunk-2BMS56LV.js";import"./chunk-TQXSW4UD.js";export{b as annotation,a as github};
