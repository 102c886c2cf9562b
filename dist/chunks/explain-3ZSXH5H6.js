import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{Ab as b,zb as a}from"./chunk-QQ4BZPZH.js";import"./chunk-TQXSW4UD.js";export{a as explain,b as explainClusters};
