import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{e as a}from"./chunk-RSYYF5UL.js";import"./chunk-OLYGMPP5.js";import"./chunk-TQ5WOS4R.js";import"./chunk-RF6IFVI5.js";import"./chunk-TQXSW4UD.js";export{a as markdown};
