import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-BXG234W3.js";import"./chunk-PG6E2ULU.js";import"./chunk-TQ5WOS4R.js";import"./chunk-5AQRJCZ5.js";import"./chunk-TQXSW4UD.js";export{b as annotation,a as github};
