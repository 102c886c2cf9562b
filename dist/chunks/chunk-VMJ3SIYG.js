import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as r,b as i}from"./chunk-F3672Q6E.js";var o=i((p,e)=>{e.exports=r("node:url")});export{o as a};
