import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-35CUQ3ZX.js";import"./chunk-QJW6TU5S.js";import"./chunk-TQ5WOS4R.js";import"./chunk-QQ4BZPZH.js";import"./chunk-TQXSW4UD.js";export{b as annotation,a as github};
