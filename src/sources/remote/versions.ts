// Version ranges as Helm, Flux and Argo CD read them, all three with Masterminds/semver.
import semver from "semver";

/** Whether it names one version, so that what was fetched for it never changes. */
export function isExactVersion(wanted: string | undefined): wanted is string {
  return wanted !== undefined && semver.valid(wanted.replace("_", "+")) !== null;
}

/** An OCI tag cannot hold "+", so Helm writes "_" for it. */
function parse(version: string): semver.SemVer | null {
  const written = version.replace("_", "+");
  return semver.parse(written) ?? (/^v?\d+(\.\d+)?$/.test(written) ? semver.coerce(written) : null);
}

/** Unlike npm's, these ranges may use commas and `!=`, and one pre-release in a range lets in every pre-release. */
export function isInRange(version: string, wanted = "*"): boolean {
  const parsed = parse(version);
  if (version === wanted || !parsed) return version === wanted;
  return wanted.split("||").some((alternative) => {
    const options = { includePrerelease: /\d-\w/.test(alternative) };
    const excluded = [...alternative.matchAll(/!=\s*([^\s,]+)/g)].map(([, range = ""]) => range);
    const range = alternative
      .replace(/!=\s*[^\s,]+|,/g, " ")
      .replace("=>", ">=")
      .replace("=<", "<=")
      .replace("_", "+");
    return semver.satisfies(parsed, range, options) && !excluded.some((it) => semver.satisfies(parsed, it));
  });
}

/** The item of that very version, or else of the highest one in the range. */
export function bestMatch<T>(
  items: readonly T[],
  versionOf: (item: T) => string,
  wanted: string | undefined,
): T | undefined {
  const newestFirst = (a: T, b: T): number => parse(versionOf(b))?.compare(parse(versionOf(a)) ?? "0.0.0") ?? 0;
  return (
    items.find((item) => versionOf(item) === wanted) ??
    items.filter((item) => isInRange(versionOf(item), wanted)).sort(newestFirst)[0]
  );
}
