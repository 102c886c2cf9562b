import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-PGSSQLAN.js";import"./chunk-OLYGMPP5.js";import"./chunk-TQ5WOS4R.js";import"./chunk-RF6IFVI5.js";import"./chunk-TQXSW4UD.js";export{b as annotation,a as github};
