import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-QV2BK6PK.js";import"./chunk-YAOXM63R.js";import"./chunk-WM3MIG2C.js";import"./chunk-TQ5WOS4R.js";import"./chunk-LPDRJP6C.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{a as sarif};
