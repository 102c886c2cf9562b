import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-DP2TKDCV.js";import"./chunk-YAOXM63R.js";import"./chunk-J75KZ3EB.js";import"./chunk-HHBSLHBR.js";import"./chunk-TQ5WOS4R.js";import"./chunk-2BMS56LV.js";import"./chunk-TQXSW4UD.js";export{a as sarif};
