use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "published-bundle-edited",
    severity: Warning,
    summary: "A change edits or removes a bundle that was already there",
    doc: "\
Runs with `--since`. Clusters that have the bundle never see the edit, and catalogs that were built from it keep the
old content, so one version comes to mean two things.",
    requires: &[Requirement::BaseCommit],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    for bundle in package
        .lineage
        .bundles()
        .filter(|bundle| !bundle.files.edited.is_empty())
    {
        let Some(Operator { input, .. }) = package.operator_of(bundle) else {
            continue;
        };
        let file = input.files().find(|file| {
            bundle
                .files
                .edited
                .iter()
                .any(|edited| file.path.ends_with(edited))
        });
        let message = format!(
            "the published version {} is edited: {}",
            bundle.release(),
            quoted_list(&bundle.files.edited)
        );
        out.report(
            Draft::new(
                file.unwrap_or(&input.whole).start(),
                message,
                "undo the edit, and release it as a new version",
            )
            .parts(&bundle.files.edited)
            .in_bundle(bundle),
        );
    }
    for removed in package.folder.iter().flat_map(|folder| &folder.removed) {
        let draft = Draft::new(
            removed.start(),
            format!("the published version {} is removed", removed.name()),
            "keep it, and skip it in a later version",
        );
        out.report(
            draft
                .about(removed.name())
                .in_source(&removed.path)
                .effect("installs of that version may lose their upgrade path"),
        );
    }
}
