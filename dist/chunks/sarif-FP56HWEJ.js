import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-PPE6FPHD.js";import"./chunk-YAOXM63R.js";import"./chunk-J75KZ3EB.js";import"./chunk-PG6E2ULU.js";import"./chunk-TQ5WOS4R.js";import"./chunk-5AQRJCZ5.js";import"./chunk-TQXSW4UD.js";export{a as sarif};
