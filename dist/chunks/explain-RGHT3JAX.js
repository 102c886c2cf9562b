import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{Ab as a,Bb as b}from"./chunk-TCBLRGOI.js";import"./chunk-TQXSW4UD.js";export{a as explain,b as explainClusters};
