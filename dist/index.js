import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{Bb as c,b as a,kb as b}from"./chunks/chunk-2BMS56LV.js";import"./chunks/chunk-TQXSW4UD.js";export{a as UsageError,c as explain,b as lint};
