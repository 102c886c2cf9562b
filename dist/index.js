import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as a,hb as b,yb as c}from"./chunks/chunk-JGHRGJKC.js";import"./chunks/chunk-TQXSW4UD.js";export{a as UsageError,c as explain,b as lint};
