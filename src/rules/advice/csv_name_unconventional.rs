use semver::Version;

use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-name-unconventional",
    class: Class::Advice,
    severity: Note,
    summary: "The CSV's name is not `NAME.vVERSION`",
    doc: "\
Tools and people read a CSV's version from its name. A name of the form `PACKAGE-vVERSION-RELEASE`
is accepted too, since `spec.release` requires it.",
    sources: &[],
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if is_name_and_version(bundle.name) || is_named_for_release(bundle) {
        return;
    }
    let example = format!("{}.v{}", bundle.package, bundle.release());
    out.report(Draft::new(
        bundle.name_node,
        format!("`{}` is not of the form NAME.vVERSION", bundle.name),
        format!("name the next CSV like `{example}`"),
    ));
}

fn is_name_and_version(name: &str) -> bool {
    match name.split_once(".v") {
        Some((_, version)) => !version.contains(".v") && Version::parse(version).is_ok(),
        None => false,
    }
}

fn is_named_for_release(bundle: &Bundle) -> bool {
    let start = format!("{}-v{}-", bundle.package, bundle.release());
    bundle.name.starts_with(&start)
}
