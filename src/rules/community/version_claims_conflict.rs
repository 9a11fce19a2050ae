use crate::olm::claims::{OPENSHIFT_VERSIONS, OpenShiftRange};
use crate::platform::Release;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "version-claims-conflict",
    severity: Error,
    summary: "`minKubeVersion` rules out an OpenShift release that the bundle targets",
    doc: "\
The bundle is then offered on clusters where its CSV stays Pending. It is an error when the range in
`com.redhat.openshift.versions` holds such a release. With no range the bundle targets every release, and it is a
warning. Releases before 4.12 have no maintained catalog, so a conflict with only those is a note.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let claim = bundle.openshift_versions();
    let Some(least) = bundle.min_kubernetes().filter(|_| !cx.package.uses_fbc()) else {
        return;
    };
    let range =
        OpenShiftRange::parse(claim.text()).or((!claim.exists()).then_some(OpenShiftRange {
            from: Release(4, 1),
            to: None,
        }));
    let mut releases = (1..=Release::NEWEST_OPENSHIFT.1).map(|minor| Release(4, minor));
    let Some(last) = releases.rfind(|&release| {
        range.is_some_and(|range| range.contains(release)) && release.kubernetes() < least
    }) else {
        return;
    };
    let severity = if last < Release::OLDEST_CATALOG {
        Note
    } else if claim.exists() {
        Error
    } else {
        Warning
    };
    let message = format!(
        "the bundle targets OpenShift {last}, whose Kubernetes {} is below its minimum",
        last.kubernetes()
    );
    let draft = Draft::new(
        bundle.csv.spec("minKubeVersion"),
        message,
        "lower the minimum, or start the range later",
    )
    .related(
        claim,
        if claim.exists() {
            "the targeted releases"
        } else {
            "no range here, so every release"
        },
    )
    .yaml(format!(
        "{OPENSHIFT_VERSIONS}: v4.{}",
        least.1.saturating_sub(13)
    ));
    out.report(
        draft
            .severity(severity)
            .effect("there, the CSV stays Pending: minimum Kubernetes version requirement not met"),
    );
}
