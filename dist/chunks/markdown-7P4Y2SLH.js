import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{e as a}from"./chunk-ZD23RA4G.js";import"./chunk-WM3MIG2C.js";import"./chunk-TQ5WOS4R.js";import"./chunk-LPDRJP6C.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{a as markdown};
