import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as e,b as r}from"./chunk-F3672Q6E.js";var p=r((s,i)=>{i.exports=e("node:stream")});var q=r((t,o)=>{o.exports=e("node:events")});export{p as a,q as b};
