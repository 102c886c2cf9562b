import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{f as c,h as p,i as l,j as a,k as u}from"./chunk-CLAAVJPR.js";import{b as i}from"./chunk-TQ5WOS4R.js";import{ra as s}from"./chunk-A624UTEO.js";var E={error:"error",warning:"warning",note:"notice"},L=4096;function M({findings:e,summary:n}){let r=[`read ${s(n.resources,"resource")} from ${s(n.files,"file")}`,...a(n).map(t=>`not shown: ${t}`),...n.notChecked.map(t=>`not checked: ${t}`),...l(n).map(t=>`unseen: ${t}`),p(n)];return`${[...e.map(S),...r.map(i)].join(`
`)}
`}function S(e){let{severity:n,rule:r,file:t,line:f,column:o,endColumn:m=o+1}=e,$=Object.entries({file:t,line:f,col:o,endColumn:Math.max(o,m-1),title:r}).map(([A,h])=>`${A}=${j(i(String(h)))}`).join(","),d=u(c(e).join(`
`),L);return`::${E[n]} ${$}::${g(d)}`}function g(e){return e.replaceAll("%","%25").replaceAll(`
`,"%0A")}function j(e){return g(e).replaceAll(":","%3A").replaceAll(",","%2C")}export{M as a,S as b};
