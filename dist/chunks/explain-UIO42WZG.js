import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{Ib as a,Jb as b}from"./chunk-5AQRJCZ5.js";import"./chunk-TQXSW4UD.js";export{a as explain,b as explainClusters};
