use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "fbc-not-used",
    class: Class::Advice,
    severity: Note,
    summary: "The package does not use file-based catalogs",
    doc: "\
A package moves to file-based catalogs by setting `fbc.enabled` in `ci.yaml`. Its maintainers then
edit the upgrade graph directly, and can correct the graph after a release.",
    sources: &[],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    let Some(folder) = package.folder else {
        return;
    };
    let Some(ci) = &folder.ci else {
        return;
    };
    if !folder.uses_fbc() {
        let draft = Draft::new(
            ci.start(),
            "the package does not use file-based catalogs",
            "consider moving to file-based catalogs",
        );
        out.report(draft.in_source(&folder.source));
    }
}
