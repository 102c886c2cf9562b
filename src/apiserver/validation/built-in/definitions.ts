import type { CustomResourceDefinition } from "../../../kube/api.ts";
import { isUnknown } from "../../../kube/unknown.ts";
import type { Site } from "../cursor.ts";

export function checkDefinition(definition: Site<CustomResourceDefinition>): void {
  const spec = definition.get("spec");
  const [group, plural] = [spec.get("group").require(), spec.get("names").get("plural").require()];
  spec.get("names").get("kind").require();
  spec.get("scope").require().oneOf(["Cluster", "Namespaced"]);
  const name = definition.get("metadata").get("name");
  const expected = `${plural.value ?? ""}.${group.value ?? ""}`;
  if (group.isSet && plural.isSet && name.value !== expected && !isUnknown(expected)) {
    name.invalid('must be spec.names.plural+"."+spec.group', { help: `name it ${expected}` });
  }
  const versions = spec.get("versions");
  if (versions.value?.filter(({ storage }) => storage).length !== 1) {
    versions.invalid("must have exactly one version marked as storage version", {
      says: "does not have exactly one storage version",
      help: "set storage: true on one version",
    });
  }
  for (const version of versions.items()) {
    version
      .get("schema")
      .get("openAPIV3Schema")
      .require("", {
        isNewOnly: true,
        reads: [spec.get("preserveUnknownFields")],
        help: "add a schema; to take anything",
        paste: "schema:\n  openAPIV3Schema:\n    type: object\n    x-kubernetes-preserve-unknown-fields: true",
      });
  }
}
