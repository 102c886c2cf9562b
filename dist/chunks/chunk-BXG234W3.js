import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as c,c as p,d as s,e as a}from"./chunk-PG6E2ULU.js";import{b as i}from"./chunk-TQ5WOS4R.js";import{Z as l}from"./chunk-5AQRJCZ5.js";var h={error:"error",warning:"warning",note:"notice"},E=4096;function x({findings:e,summary:n}){let r=[`${p(n)} in ${l(n.resources,"resource")} from ${l(n.files,"file")}`,...s(n).map(t=>`not shown: ${t}`),...n.notChecked.map(t=>`not checked: ${t}`)];return`${[...e.map(S),...r.map(i)].join(`
`)}
`}function S(e){let{severity:n,rule:r,file:t,line:m,column:o,endColumn:u=o+1}=e,f=Object.entries({file:t,line:m,col:o,endColumn:Math.max(o,u-1),title:r}).map(([d,A])=>`${d}=${j(i(String(A)))}`).join(","),$=a(c(e).join(`
`),E);return`::${h[n]} ${f}::${g($)}`}function g(e){return e.replaceAll("%","%25").replaceAll(`
`,"%0A")}function j(e){return g(e).replaceAll(":","%3A").replaceAll(",","%2C")}export{x as a,S as b};
