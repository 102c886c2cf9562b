import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as a,ib as b,zb as c}from"./chunks/chunk-QQ4BZPZH.js";import"./chunks/chunk-TQXSW4UD.js";export{a as UsageError,c as explain,b as lint};
