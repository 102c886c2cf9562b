import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-K7FDAD6Z.js";import"./chunk-YAOXM63R.js";import"./chunk-OLW243AA.js";import"./chunk-TQ5WOS4R.js";import"./chunk-ZPZZPH7Y.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{a as sarif};
