import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{c as F,e as L,g as N,h as T,i as C,j as _,k as B}from"./chunk-CLAAVJPR.js";import{b as $}from"./chunk-TQ5WOS4R.js";import{H as I,ra as w,sa as y}from"./chunk-A624UTEO.js";var U={"&":"&amp;","<":"&lt;",">":"&gt;"},O=n=>U[n]??`&#${n.charCodeAt(0)};`;function k(n){return $(n).trim().replace(/[\\`*_[\]|~$]|^[-+=#]|(?<=^\d+)[.)]|:(?=\/\/)|(?<=www)\./gi,"\\$&").replace(/[&<>]/g,O).replace(/@|(?<!&)#(?=\d)|:(?=[\w+\\-]+:)/g,"$&&#8203;")}function u(n){return`<code>${$(n).replace(/[&<>\\`*_[\]|~$]|:(?=\/\/)|(?<=www)\./gi,O)}</code>`}function S(n){return`<pre>
${n.map(e=>$(e).replace(/[&<>`]|\](?=\()/g,O)).join(`
`)}
</pre>`}function D(n,e){return[n,n.map(()=>"---"),...e].map(r=>`| ${r.join(" | ")} |`).join(`
`)}function j(n,e){return[`<details><summary>${n}</summary>`,...e,"</details>"].join(`

`)}var b={error:"\u274C",warning:"\u26A0\uFE0F",note:"\u{1F4A1}"},W=20,R=30,A=500;function en(n,e){let{verbose:r=!1,notices:t=[],sections:i=[],mostBytes:a=1/0}=e,[c,o]=[[...G(n),...t],[...i,q(n),`**${T(n.summary)}**`]],s=a-Buffer.byteLength([...c,...o].join(`

`))-1e3,d=l=>(s-=Buffer.byteLength(l)+2)>=0,g=n.findings.filter(({heals:l,severity:K})=>!l||K==="error"),f=new Set(r?n.findings:g.slice(0,W)),h=[...f].map(l=>H(l,e)).filter(d),p=n.findings.filter(l=>!f.has(l)).map(l=>`- ${P(l)} (${v(l,e)})`).filter(d),x=n.findings.length-h.length-p.length;return`${[...c,...h,...p.length>0?[j(w(p.length,"more finding"),[p.join(`
`)])]:[],...x>0?[`${w(x,"finding")} did not fit here; the log has them all.`]:[],...o].join(`

`)}
`}function G({summary:n}){let{errors:e,warnings:r,notes:t,resources:i,files:a,base:c}=n,o=e>0||F(n)?b.error:r>0||i===0?b.warning:"\u2705",s=e+r+t===0,d=i===0?"no Kubernetes object was found":c?"nothing new":"no findings",g=_(n);return[`## ${o} k8s-placement-lint: ${s?d:`${N(n)}${c?" from this change":""}`}`,`Read ${w(i,"resource")} from ${w(a,"file")}.`+(g.length>0?` Not shown: ${k(g.join("; "))}.`:"")]}var m=n=>k(B(n,A));function P(n){return`${b[n.severity]} ${m(L(n))}`}function v(n,{linkTo:e}){let r=u(`${n.file}:${n.line}`),t=n.removed?void 0:e?.(n);return t===void 0?r:`[${r}](${t})`}function H(n,e){let{severity:r,rule:t,label:i,related:a=[],details:c=[],roots:o,kubernetes:s,help:d}=n,[g="",...f]=d.split(`
`),h=[...c.map(m),...o?[`In ${y(o.map(u),6)}`]:[],...s===void 0?[]:[`Kubernetes would say: ${u(s)}`]];return[`#### ${P(n)}`,`${r} ${u(t)} at ${v(n,e)}`,...E(n,i),...a.flatMap(p=>[`${v(p,e)}: ${m(p.message)}`,...E(p)]),...h.length>0?[M(h)]:[],`**Fix:** ${k(g)}`,...f.length>0?[S(f)]:[]].join(`

`)}function E({excerpt:n,column:e,endColumn:r=e+1},t){if(n===void 0)return t===void 0?[]:[m(t)];let i=Math.min(n.search(/\S|$/),e-1),[a=0,c=0]=[e,r].map(s=>$(n.slice(i,s-1)).length),o=`${" ".repeat(a)}${"^".repeat(Math.max(1,c-a))}`;return[S([n.slice(i),...t===void 0?[]:[`${o} ${t}`]])]}function M(n){let e=n.length-R;return[...n.slice(0,R),...e>0?[`and ${e} more`]:[]].map(t=>`- ${t}`).join(`
`)}function q({summary:n,skipped:e}){let{clusters:r,checked:t}=n,i=[...C(n),...n.notChecked],a=r.map(({name:o,roots:s},d)=>{let g=s.map(f=>`${u(f.name)} (${f.applier})`);return`Cluster ${o===void 0?d+1:u(o)}: ${y(g,8)}`}),c=[...I(e,({reason:o})=>o)].map(([o,s])=>`Skipped ${y(s.map(({file:d})=>u(d)))}: ${m(o)}`);return[...i.length>0?["**Not checked**",M(i.map(m))]:[],j("What was checked",[M([...t.length>0?[m(`Checked: ${t.join(", ")}`)]:[],...a,...c])])].join(`

`)}export{k as a,u as b,D as c,j as d,en as e};
