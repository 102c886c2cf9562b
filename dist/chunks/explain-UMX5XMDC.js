import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{Bb as a,Cb as b}from"./chunk-2BMS56LV.js";import"./chunk-TQXSW4UD.js";export{a as explain,b as explainClusters};
