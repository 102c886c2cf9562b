import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-R2DCRT7K.js";import"./chunk-YAOXM63R.js";import"./chunk-J75KZ3EB.js";import"./chunk-QJW6TU5S.js";import"./chunk-TQ5WOS4R.js";import"./chunk-QQ4BZPZH.js";import"./chunk-TQXSW4UD.js";export{a as sarif};
