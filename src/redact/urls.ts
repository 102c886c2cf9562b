/** Text with the user name and password of each URL in it taken out. */
export function withoutCredentials(text: string): string {
  return text
    .replace(/(?<=:\/\/)[^\s/"']*@/g, "")
    .replace(/([?&](?:[\w-]*(?:token|password|secret|signature|key)|sig)=)[^\s&"']+/gi, "$1<hidden>");
}
