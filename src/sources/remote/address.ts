// The addresses of remote sources, in every spelling that Helm, git and Kustomize take.
import { isUnknown } from "../../kube/unknown.ts";
import type { Settings } from "../../model/settings.ts";
import { own } from "../../util/json.ts";

export interface Address {
  readonly scheme: string;
  readonly host: string;
  readonly port: string;
  /** With no slash at either end, and no `.git`. */
  readonly path: string;
}

const DEFAULT_PORTS: Readonly<Record<string, string>> = {
  http: "80",
  https: "443",
  oci: "443",
  ssh: "22",
  git: "9418",
};

/** Undefined for anything that does not name a host over a known protocol, such as a `file:` URL. */
export function addressOf(written: string): Address | undefined {
  const url = URL.parse(asUrl(written));
  const scheme = url?.protocol.slice(0, -1) ?? "";
  const port = own(DEFAULT_PORTS, scheme);
  // Programs disagree on where the host ends in an address with any of these.
  const isAmbiguous = /[\\\s]|^-|:\/\/[^/]*[%#?][^/]*$|:\/\/[^/]*[#?][^/]*@|@[^/]*@/.test(written);
  if (!url || port === undefined || isAmbiguous || isUnknown(written) || !/^[\w[]/.test(url.hostname)) return undefined;
  const path = url.pathname.replace(/^\/+|(\.git)?\/*$/g, "");
  return { scheme, host: url.hostname.toLowerCase(), port: url.port === "" ? port : url.port, path };
}

function asUrl(written: string): string {
  if (written.includes("://")) return written;
  const [, login, path] = /^([\w.-]+@[\w.-]+):(.*)$/.exec(written) ?? [];
  if (login !== undefined) return `ssh://${login}/${path ?? ""}`;
  return /^(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?(\/|$)/.test(written) ? `https://${written}` : "";
}

/** Equal for two spellings of one source, whatever the protocol and login. */
export function identityOfAddress({ scheme, host, port, path }: Address): string {
  return [port === DEFAULT_PORTS[scheme] ? host : `${host}:${port}`, path].filter(Boolean).join("/").toLowerCase();
}

export function isAllowed({ host, port }: Address, { allowRemote, allowHosts }: Settings): boolean {
  return allowRemote || allowHosts.includes(host) || allowHosts.includes(`${host}:${port}`);
}

export interface GitReference {
  readonly url: string;
  readonly ref?: string | undefined;
  /** A range of versions, of which the highest tag counts. */
  readonly semver?: string | undefined;
}

/** A remote base as Kustomize's api/internal/git/repospec.go splits it: a repository, a ref and a path. */
export function parseRemoteBase(written: string): GitReference & { readonly path: string } {
  const [location = "", query] = written
    .replace(/^git::/i, "")
    .replace(/^gh:/, "github.com/")
    .split("?");
  const parameters = new URLSearchParams(query);
  const [, start = "", rest = ""] = /^((?:\w+:\/\/[^/]+\/)|[^/:]+[/:])(.*)$/.exec(location) ?? [];
  const forms = [/^(.*?_git\/[^/]+)\/*(.*)$/, /^(.*?)\/\/(.*)$/, /^(.*?\.git)(?:\/(.*))?$/, /^([^/]+\/[^/]+)\/?(.*)$/];
  const [, repository = rest, path = ""] = forms.map((form) => form.exec(rest)).find(Boolean) ?? [];
  const url = /:\/\/|@/.test(start) ? start + repository : `https://${start.slice(0, -1)}/${repository}`;
  return { url, ref: parameters.get("ref") ?? parameters.get("version") ?? undefined, path };
}
