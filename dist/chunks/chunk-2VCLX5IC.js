import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
var o=["error","warning","never"];function t(e,r){return r!=="never"&&(e==="error"||e===r)}export{o as a,t as b};
