import type { ClusterRole, RoleBinding } from "../../../kube/api.ts";
import { DNS_SUBDOMAIN, PATH_SEGMENT } from "../formats.ts";
import type { Site } from "../cursor.ts";

const GROUP = "rbac.authorization.k8s.io";

export function checkRole(role: Site<ClusterRole>, isNamespaced: boolean): void {
  for (const rule of role.get("rules").items()) {
    rule.get("verbs").require("verbs must contain at least one value");
    const urls = rule.get("nonResourceURLs");
    if (!urls.isSet) {
      rule.get("apiGroups").require("resource rules must supply at least one api group", {
        reads: [urls],
        help: 'name the groups; the core group is ""',
        paste: 'apiGroups: [""]',
      });
      rule.get("resources").require("resource rules must supply at least one resource", { reads: [urls] });
    } else if (isNamespaced) {
      urls.invalid("namespaced rules cannot apply to non-resource URLs", { help: "move the rule to a ClusterRole" });
    } else if (rule.get("apiGroups").isSet || rule.get("resources").isSet) {
      urls.invalid("rules cannot apply to both regular resources and non-resource URLs", {
        help: "split it into two rules",
      });
    }
  }
}

export function checkBinding(binding: Site<RoleBinding>, isNamespaced: boolean): void {
  const role = binding.get("roleRef");
  if (role.require().isSet) {
    role.get("apiGroup").oneOf([GROUP]);
    requireChoice(role.get("kind"), isNamespaced ? ["Role", "ClusterRole"] : ["ClusterRole"]);
    role.get("name").require().matches(PATH_SEGMENT);
  }
  for (const subject of binding.get("subjects").items()) {
    const [kind, name, group] = [subject.get("kind"), subject.get("name").require(), subject.get("apiGroup")];
    requireChoice(kind, ["ServiceAccount", "User", "Group"]);
    if (kind.value === "User" || kind.value === "Group") group.oneOf([GROUP]);
    if (kind.value !== "ServiceAccount") continue;
    name.matches(DNS_SUBDOMAIN);
    group.oneOf([""], { label: "a ServiceAccount has no group", help: "remove apiGroup" });
    if (!isNamespaced) subject.get("namespace").require("", { help: "add the ServiceAccount's namespace" });
  }
}

function requireChoice(site: Site<string>, choices: readonly string[]): void {
  if (site.isSet) site.oneOf(choices);
  else site.report("Unsupported value", "", { quotes: "", help: `set ${site.key} to one of ${choices.join(", ")}` });
}
