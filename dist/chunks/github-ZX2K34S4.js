import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-BPBMU4X7.js";import"./chunk-OMT5IQ4O.js";import"./chunk-TQ5WOS4R.js";import"./chunk-JGHRGJKC.js";import"./chunk-TQXSW4UD.js";export{b as annotation,a as github};
