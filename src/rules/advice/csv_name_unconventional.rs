use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-name-unconventional",
    severity: Note,
    summary: "The CSV's name is not `NAME.vVERSION`",
    doc: "\
Tools and people read the version from the name.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let is_conventional = bundle
        .name
        .split(".v")
        .collect_tuple()
        .is_some_and(|(_, version)| semver::Version::parse(version).is_ok());
    if !is_conventional
        && !bundle
            .name
            .starts_with(&format!("{}-v{}-", bundle.package, bundle.release()))
    {
        let help = format!(
            "name the next one like `{}.v{}`",
            bundle.package,
            bundle.release()
        );
        out.report(Draft::new(
            bundle.name_node,
            format!("`{}` is not of the form NAME.vVERSION", bundle.name),
            help,
        ));
    }
}
