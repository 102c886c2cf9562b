import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-IYQVDS33.js";import"./chunk-YAOXM63R.js";import"./chunk-CLAAVJPR.js";import"./chunk-TQ5WOS4R.js";import"./chunk-A624UTEO.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{a as sarif};
