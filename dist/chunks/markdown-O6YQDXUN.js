import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{e as a}from"./chunk-Q7CGVMJ4.js";import"./chunk-HHBSLHBR.js";import"./chunk-TQ5WOS4R.js";import"./chunk-2BMS56LV.js";import"./chunk-TQXSW4UD.js";export{a as markdown};
