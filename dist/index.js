import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{Ab as c,b as a,jb as b}from"./chunks/chunk-TCBLRGOI.js";import"./chunks/chunk-TQXSW4UD.js";export{a as UsageError,c as explain,b as lint};
