use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "fbc-not-used",
    severity: Note,
    summary: "The package is not on file-based catalogs",
    doc: "\
With `fbc.enabled` in `ci.yaml`, maintainers edit the upgrade graph directly, and can mend it after a release.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    if let Some((folder, ci)) = package
        .folder
        .filter(|folder| !folder.uses_fbc())
        .and_then(|folder| Some((folder, folder.ci.as_ref()?)))
    {
        out.report(
            Draft::new(
                ci.start(),
                "the package does not use file-based catalogs",
                "consider moving to them",
            )
            .in_source(&folder.source),
        );
    }
}
