use crate::olm::claims::{MaxOpenShift, OpenShiftRange};
use crate::outcome::Severity;
use crate::rules::prelude::*;
use crate::yaml::Kind;

pub const RULE: Rule = Rule {
    id: "openshift-versions-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "The OpenShift releases that the bundle claims cannot be read",
    doc: "\
`com.redhat.openshift.versions` must have the form `v4.12`, `=v4.12` or `v4.12-v4.15`. A list with
commas is deprecated, and is a warning unless it is `v4.5,v4.6`. Only the pipelines read the range,
so this is policy.

`olm.maxOpenShiftVersion` must be one release, written as `MAJOR.MINOR`. Otherwise the operator keeps
OpenShift from upgrading. An unquoted `4.10` is an error, since YAML reads it as 4.1. A second
maximum, or one with a patch level, is a warning.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/openshift/helpers.go maxOpenShiftVersion",
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/community/bundle.py check_api_version_constraints",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

const RANGE_HELP: &str = "write the range as v4.12, =v4.12 or v4.12-v4.15";

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    check_range(bundle.openshift_versions(), out);
    for (index, maximum) in bundle.max_openshift().iter().enumerate() {
        let is_repeat = index > 0;
        if let Some(flaw) = MaximumFlaw::of(maximum, is_repeat) {
            out.report(flaw.describe(maximum));
        }
    }
}

fn check_range(range: Node, out: &mut Verdict) {
    let Some(text) = range.non_empty() else {
        return;
    };
    if OpenShiftRange::parse(text).is_none() {
        let message = format!("`{text}` is not a range of OpenShift releases");
        out.report(Draft::new(range, message, RANGE_HELP).class(Class::Policy));
    } else if text.contains(',') && !is_tolerated_list(text) {
        let message = "a comma list means its lowest release and all later ones";
        let draft = Draft::new(range, message, RANGE_HELP).class(Class::Policy);
        out.report(draft.severity(Warning));
    }
}

/// The community pipeline's `check_api_version_constraints` warns of every list but this one.
fn is_tolerated_list(text: &str) -> bool {
    text.replace(['v', ' '], "") == "4.5,4.6"
}

/// What is wrong with one value of `olm.maxOpenShiftVersion`.
#[derive(Clone, Copy)]
enum MaximumFlaw {
    NotARelease,
    LosesZero,
    Repeated,
    HasPatchLevel,
}

impl MaximumFlaw {
    /// The worst flaw, if there is any.
    fn of(maximum: &MaxOpenShift, is_repeat: bool) -> Option<Self> {
        if maximum.release().is_none() && maximum.text.parse::<u32>().is_err() {
            Some(Self::NotARelease)
        } else if loses_zero(maximum) {
            Some(Self::LosesZero)
        } else if is_repeat {
            Some(Self::Repeated)
        } else if has_patch_level(&maximum.text) {
            Some(Self::HasPatchLevel)
        } else {
            None
        }
    }

    fn severity(self) -> Severity {
        match self {
            Self::NotARelease | Self::LosesZero => Error,
            Self::Repeated | Self::HasPatchLevel => Warning,
        }
    }

    fn describe(self, maximum: &MaxOpenShift) -> Draft {
        let problem = match self {
            Self::NotARelease => "is not a release",
            Self::LosesZero => "loses its last zero, since it is not quoted",
            Self::Repeated => "is given a second time",
            Self::HasPatchLevel => "has a patch level",
        };
        Draft::new(
            maximum.node,
            format!("the olm.maxOpenShiftVersion `{}` {problem}", maximum.text),
            "give the maximum once, as a quoted MAJOR.MINOR",
        )
        .effect("OLM on OpenShift blocks the cluster's next minor upgrade")
        .about("maximum")
        .parts([&maximum.text])
        .severity(self.severity())
    }
}

/// As a number, 4.10 is 4.1, which is another release. 5.0 becomes 5, which is the same one.
fn loses_zero(maximum: &MaxOpenShift) -> bool {
    maximum.node.kind() == Kind::Number
        && maximum.text.ends_with('0')
        && !maximum.text.ends_with(".0")
}

/// OLM takes `4.12.0` for 4.12.
fn has_patch_level(text: &str) -> bool {
    let without_zero = text.strip_suffix(".0").unwrap_or(text);
    without_zero.matches('.').count() > 1
}
