use crate::olm::claims::OpenShiftRange;
use crate::platform::Release;
use crate::rules::prelude::*;
use crate::yaml::Kind;

pub const RULE: Rule = Rule {
    id: "openshift-versions-invalid",
    severity: Error,
    summary: "The OpenShift releases that the bundle claims cannot be read",
    doc: "\
`com.redhat.openshift.versions` is `v4.12`, `=v4.12` or `v4.12-v4.15`. A comma list is deprecated, and is a warning.

`olm.maxOpenShiftVersion` is one `MAJOR.MINOR`. Unquoted in YAML, `4.10` becomes 4.1. A patch level is a note.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let range = bundle.openshift_versions();
    let help = "write it as v4.12, =v4.12 or v4.12-v4.15";
    match range.non_empty() {
        Some(text) if OpenShiftRange::parse(text).is_none() => out.report(Draft::new(
            range,
            format!("`{text}` is not a range of OpenShift releases"),
            help,
        )),
        Some(text) if text.contains(',') && text.replace(['v', ' '], "") != "4.5,4.6" => {
            out.report(
                Draft::new(
                    range,
                    "a comma list means its lowest release and all later ones",
                    help,
                )
                .severity(Warning),
            );
        }
        _ => {}
    }
    for (at, (text, node)) in bundle.max_openshift().into_iter().enumerate() {
        let (problem, severity) = match Release::parse(&text) {
            None => ("is not a release", Error),
            Some(_)
                if node.kind() == Kind::Number && text.ends_with('0') && !text.ends_with(".0") =>
            {
                ("loses its last zero, since it is not quoted", Error)
            }
            Some(_) if at > 0 => ("is given a second time", Warning),
            Some(_) if Release::parse_minor(&text).is_none() => {
                ("has a patch level, which is ignored", Note)
            }
            Some(_) => continue,
        };
        let draft = Draft::new(
            node,
            format!("the olm.maxOpenShiftVersion `{text}` {problem}"),
            "give it once, as a quoted MAJOR.MINOR",
        );
        out.report(draft.about("maximum").severity(severity));
    }
}
