use crate::olm::claims::{MaxOpenShift, OpenShiftRange};
use crate::outcome::Severity;
use crate::platform::Release;
use crate::rules::prelude::*;
use crate::yaml::Kind;

pub const RULE: Rule = Rule {
    id: "openshift-versions-invalid",
    severity: Error,
    summary: "The OpenShift releases that the bundle claims cannot be read",
    doc: "\
`com.redhat.openshift.versions` must have the form `v4.12`, `=v4.12` or `v4.12-v4.15`. A list with
commas is deprecated, and is a warning unless it is `v4.5,v4.6`.

`olm.maxOpenShiftVersion` must be a release, written as `MAJOR.MINOR`. An unquoted `4.10` is an
error, since YAML reads it as 4.1. A second maximum is a warning. A maximum with a patch level is a
note.",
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
        out.report(Draft::new(range, message, RANGE_HELP));
    } else if text.contains(',') && !is_tolerated_list(text) {
        let message = "a comma list means its lowest release and all later ones";
        out.report(Draft::new(range, message, RANGE_HELP).severity(Warning));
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
        if maximum.release().is_none() {
            Some(Self::NotARelease)
        } else if loses_zero(maximum) {
            Some(Self::LosesZero)
        } else if is_repeat {
            Some(Self::Repeated)
        } else if Release::parse_minor(&maximum.text).is_none() {
            Some(Self::HasPatchLevel)
        } else {
            None
        }
    }

    fn severity(self) -> Severity {
        match self {
            Self::NotARelease | Self::LosesZero => Error,
            Self::Repeated => Warning,
            Self::HasPatchLevel => Note,
        }
    }

    fn describe(self, maximum: &MaxOpenShift) -> Draft {
        let problem = match self {
            Self::NotARelease => "is not a release",
            Self::LosesZero => "loses its last zero, since it is not quoted",
            Self::Repeated => "is given a second time",
            Self::HasPatchLevel => "has a patch level, which is ignored",
        };
        Draft::new(
            maximum.node,
            format!("the olm.maxOpenShiftVersion `{}` {problem}", maximum.text),
            "give the maximum once, as a quoted MAJOR.MINOR",
        )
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
