import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{e as a}from"./chunk-JWJ4HFE5.js";import"./chunk-OLW243AA.js";import"./chunk-TQ5WOS4R.js";import"./chunk-ZPZZPH7Y.js";import"./chunk-VWADNKYK.js";import"./chunk-OLWGBJ6R.js";import"./chunk-F3672Q6E.js";export{a as markdown};
