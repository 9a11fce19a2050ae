use semver::Version;

use crate::platform::Release;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "min-kube-version-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "`minKubeVersion` is not a whole semver version",
    doc: "\
`minKubeVersion` needs three numbers, as in `1.25.0`. With anything else the CSV stays Pending.

OLM accepts a `v` before the numbers. The bundle validators do not, so that is policy.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/olm/requirements.go minKubeVersionStatus",
        "operator-framework/api pkg/validation/internal/csv.go validateMinKubeVersion",
    ],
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
    let draft = draft.yaml(format!("minKubeVersion: {suggested}.0"));
    if is_read_by_olm(text) {
        out.report(
            draft
                .class(Class::Policy)
                .effect("the bundle validators refuse it"),
        );
    } else {
        out.report(draft.effect("the CSV stays Pending: CSV version parsing error"));
    }
}

/// OLM strips one `v`, and allows leading zeros.
fn is_read_by_olm(text: &str) -> bool {
    let version = text.strip_prefix('v').unwrap_or(text);
    let numbers = version.split(['-', '+']).next().unwrap_or("");
    numbers.split('.').count() == 3 && numbers.split('.').all(|part| part.parse::<u64>().is_ok())
}
