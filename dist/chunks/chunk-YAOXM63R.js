import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
function u(n){let t=r=>`\\u${r.charCodeAt(0).toString(16).padStart(4,"0")}`;return`${JSON.stringify(n,void 0,2).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]|#(?=#(vso)?\[)/g,t)}
`}export{u as a};
