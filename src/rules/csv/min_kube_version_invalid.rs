use semver::Version;

use crate::platform::Release;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "min-kube-version-invalid",
    severity: Error,
    summary: "`minKubeVersion` is not a whole semver version",
    doc: "\
The bundle validators require `minKubeVersion` to have three numbers and no `v`, as in `1.25.0`.",
    requires: &[],
    check: Check::Listing(check),
};

/// What the help shows when no release can be made out in the value.
const EXAMPLE: Release = Release(1, 25);

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let minimum = bundle.csv.min_kube_version();
    let text = minimum.text();
    if text.trim().is_empty() || Version::parse(text).is_ok() {
        return;
    }
    let suggested = bundle.min_kubernetes().unwrap_or(EXAMPLE);
    let draft = Draft::new(
        minimum,
        format!("`{text}` is not a whole semver version"),
        "write three numbers and no `v`",
    );
    out.report(draft.yaml(format!("minKubeVersion: {suggested}.0")));
}
