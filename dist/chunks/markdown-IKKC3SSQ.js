import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{e as a}from"./chunk-4KB4F432.js";import"./chunk-OMT5IQ4O.js";import"./chunk-TQ5WOS4R.js";import"./chunk-JGHRGJKC.js";import"./chunk-TQXSW4UD.js";export{a as markdown};
