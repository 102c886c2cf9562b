import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as F,c as N,d as L,e as T}from"./chunk-PG6E2ULU.js";import{b as m}from"./chunk-TQ5WOS4R.js";import{C as M,Z as y,_ as w}from"./chunk-5AQRJCZ5.js";var P={"&":"&amp;","<":"&lt;",">":"&gt;"},k=n=>P[n]??`&#${n.charCodeAt(0)};`;function O(n){return m(n).trim().replace(/[\\`*_[\]|~$]|^[-+=#]|(?<=^\d+)[.)]|:(?=\/\/)|(?<=www)\./gi,"\\$&").replace(/[&<>]/g,k).replace(/@|(?<!&)#(?=\d)|:(?=[\w+\\-]+:)/g,"$&&#8203;")}function p(n){return`<code>${m(n).replace(/[&<>\\`*_[\]|~$]|:(?=\/\/)|(?<=www)\./gi,k)}</code>`}function S(n){return`<pre>
${n.map(e=>m(e).replace(/[&<>`]|\](?=\()/g,k)).join(`
`)}
</pre>`}function U(n,e){return[n,n.map(()=>"---"),...e].map(t=>`| ${t.join(" | ")} |`).join(`
`)}function j(n,e){return[`<details><summary>${n}</summary>`,...e,"</details>"].join(`

`)}var b={error:"\u274C",warning:"\u26A0\uFE0F",note:"\u{1F4A1}"},C=20,_=30,K=500;function X(n,e){let{verbose:t=!1,notices:r=[],sections:s=[],mostBytes:c=1/0}=e,[o,i]=[[...W(n),...r],[...s,G(n)]],a=c-Buffer.byteLength([...o,...i].join(`

`))-1e3,g=d=>(a-=Buffer.byteLength(d)+2)>=0,l=n.findings.filter(({heals:d,severity:E})=>!d||E==="error"),$=new Set(t?n.findings:l.slice(0,C)),h=[...$].map(d=>A(d,e)).filter(g),f=n.findings.filter(d=>!$.has(d)).map(d=>`- ${R(d)} (${v(d,e)})`).filter(g),I=n.findings.length-h.length-f.length;return`${[...o,...h,...f.length>0?[j(y(f.length,"more finding"),[f.join(`
`)])]:[],...I>0?[`${y(I,"finding")} did not fit here; the log has them all.`]:[],...i].join(`

`)}
`}function W({summary:n}){let{errors:e,warnings:t,notes:r,resources:s,files:c,base:o}=n,i=e>0?b.error:t>0||s===0?b.warning:"\u2705",a=e+t+r===0,g=s===0?"no Kubernetes object was found":o?"nothing new":"no findings",l=L(n);return[`## ${i} k8s-placement-lint: ${a?g:`${N(n)}${o?" from this change":""}`}`,`Read ${y(s,"resource")} from ${y(c,"file")}.`+(l.length>0?` Not shown: ${O(l.join("; "))}.`:"")]}var u=n=>O(T(n,K));function R(n){return`${b[n.severity]} ${u(F(n))}`}function v(n,{linkTo:e}){let t=p(`${n.file}:${n.line}`),r=n.removed?void 0:e?.(n);return r===void 0?t:`[${t}](${r})`}function A(n,e){let{severity:t,rule:r,label:s,related:c=[],details:o=[],roots:i,kubernetes:a,help:g}=n,[l="",...$]=g.split(`
`),h=[...o.map(u),...i?[`In ${w(i.map(p),6)}`]:[],...a===void 0?[]:[`Kubernetes would say: ${p(a)}`]];return[`#### ${R(n)}`,`${t} ${p(r)} at ${v(n,e)}`,...B(n,s),...c.flatMap(f=>[`${v(f,e)}: ${u(f.message)}`,...B(f)]),...h.length>0?[x(h)]:[],`**Fix:** ${O(l)}`,...$.length>0?[S($)]:[]].join(`

`)}function B({excerpt:n,column:e,endColumn:t=e+1},r){if(n===void 0)return r===void 0?[]:[u(r)];let s=Math.min(n.search(/\S|$/),e-1),[c=0,o=0]=[e,t].map(a=>m(n.slice(s,a-1)).length),i=`${" ".repeat(c)}${"^".repeat(Math.max(1,o-c))}`;return[S([n.slice(s),...r===void 0?[]:[`${i} ${r}`]])]}function x(n){let e=n.length-_;return[...n.slice(0,_),...e>0?[`and ${e} more`]:[]].map(r=>`- ${r}`).join(`
`)}function G({summary:{clusters:n,checked:e,notChecked:t},skipped:r}){let s=n.map(({name:o,roots:i},a)=>{let g=i.map(l=>`${p(l.name)} (${l.applier})`);return`Cluster ${o===void 0?a+1:p(o)}: ${w(g,8)}`}),c=[...M(r,({reason:o})=>o)].map(([o,i])=>`Skipped ${w(i.map(({file:a})=>p(a)))}: ${u(o)}`);return[...t.length>0?["**Not checked**",x(t.map(u))]:[],j("What was checked",[x([...e.length>0?[u(`Checked: ${e.join(", ")}`)]:[],...s,...c])])].join(`

`)}export{O as a,p as b,U as c,j as d,X as e};
