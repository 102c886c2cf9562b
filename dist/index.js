import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{Ib as c,b as a,ub as b}from"./chunks/chunk-5AQRJCZ5.js";import"./chunks/chunk-TQXSW4UD.js";export{a as UsageError,c as explain,b as lint};
