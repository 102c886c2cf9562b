import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{yb as a,zb as b}from"./chunk-JGHRGJKC.js";import"./chunk-TQXSW4UD.js";export{a as explain,b as explainClusters};
