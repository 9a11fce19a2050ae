use crate::olm::Form;
use crate::olm::claims::{OPENSHIFT_VERSIONS, OpenShiftRange};
use crate::outcome::Severity;
use crate::platform::Release;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "version-claims-conflict",
    class: Class::Fault,
    severity: Error,
    summary: "`minKubeVersion` rules out an OpenShift release that the bundle targets",
    doc: "\
A bundle is offered on every OpenShift release in its `com.redhat.openshift.versions`. On a release
whose Kubernetes is older than the CSV's `minKubeVersion`, the CSV stays Pending.

The conflict is an error when the bundle gives a range. A bundle with no range targets every
release, and there the conflict is a warning. Releases before 4.12 have no maintained catalog, so a
conflict with only those is a note.

A package that uses file-based catalogs is not checked, as in the community pipeline.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/olm/requirements.go minKubeVersionStatus",
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/community/bundle.py check_api_version_constraints",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if cx.package.uses_fbc() {
        return;
    }
    if bundle.files.form == Form::LoneCsv {
        return out.skip("a CSV alone does not show which OpenShift releases it targets");
    }
    // A minimum or a range that cannot be read has a rule of its own.
    let Some(minimum) = bundle.min_kubernetes() else {
        return;
    };
    let Some(targeted) = targeted_range(bundle) else {
        return;
    };
    let ruled_out = Release::every_openshift()
        .filter(|&release| targeted.contains(release) && release.kubernetes() < minimum)
        .collect_vec();
    if let Some(&newest) = ruled_out.last() {
        let draft = describe(bundle, minimum, newest)
            .parts(ruled_out.iter().map(Release::to_string))
            .severity(severity(bundle, newest));
        out.report(draft);
    }
}

fn targeted_range(bundle: &Bundle) -> Option<OpenShiftRange> {
    match bundle.openshift_versions().existing() {
        Some(range) => OpenShiftRange::parse(range.text()),
        None => Some(OpenShiftRange::EVERY_RELEASE),
    }
}

fn severity(bundle: &Bundle, newest_ruled_out: Release) -> Severity {
    if newest_ruled_out < Release::OLDEST_CATALOG {
        Note
    } else if bundle.openshift_versions().exists() {
        Error
    } else {
        Warning
    }
}

fn describe(bundle: &Bundle, minimum: Release, ruled_out: Release) -> Draft {
    let range = bundle.openshift_versions();
    let range_label = if range.exists() {
        "the targeted releases"
    } else {
        "there is no range here, so every release is targeted"
    };
    let message = format!(
        "the bundle targets OpenShift {ruled_out}, whose Kubernetes {} is below `minKubeVersion`",
        ruled_out.kubernetes()
    );
    let at = bundle.csv.min_kube_version();
    let draft = match Release::every_openshift().find(|release| release.kubernetes() >= minimum) {
        Some(first) => Draft::new(at, message, "lower the minimum, or start the range later")
            .yaml(format!("{OPENSHIFT_VERSIONS}: v{first}")),
        None => Draft::new(
            at,
            message,
            "lower the minimum, which no known OpenShift meets",
        ),
    };
    draft.related(range, range_label).effect(
        "on that release the CSV stays Pending: minimum Kubernetes version requirement not met",
    )
}
