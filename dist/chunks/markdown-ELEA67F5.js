import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{e as a}from"./chunk-4RLIYVVR.js";import"./chunk-PG6E2ULU.js";import"./chunk-TQ5WOS4R.js";import"./chunk-5AQRJCZ5.js";import"./chunk-TQXSW4UD.js";export{a as markdown};
