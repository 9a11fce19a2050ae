use crate::rules::prelude::*;
use crate::yaml::File;

pub const RULE: Rule = Rule {
    id: "published-bundle-edited",
    class: Class::Policy,
    severity: Warning,
    summary: "A change edits or removes a bundle that was already published",
    doc: "\
A cluster that already has the bundle never sees an edit to it, and a catalog that was built from
the bundle keeps the old content. So one version comes to mean two things. When a bundle is
removed, its installs may lose their upgrade path.

The rule runs only with `--since`.",
    sources: &[],
    requires: &[Requirement::BaseCommit],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    for bundle in package.lineage.bundles() {
        if !bundle.files.edited.is_empty()
            && let Some(operator) = package.operator_of(bundle)
        {
            out.report(edited(operator, bundle));
        }
    }
    if let Some(folder) = package.folder {
        for version in &folder.removed {
            out.report(removed(version));
        }
    }
}

fn edited(operator: &Operator, bundle: &Bundle) -> Draft {
    let paths = &bundle.files.edited;
    // No file is left to point at when the edit only deletes some.
    let file = operator
        .input
        .files()
        .find(|file| paths.iter().any(|path| file.path.ends_with(path)))
        .unwrap_or(&operator.input.whole);
    let message = format!(
        "the published version {} is edited: {}",
        bundle.release(),
        quoted_list(paths)
    );
    let help = "undo the edit, and release it as a new version";
    Draft::new(file.start(), message, help)
        .parts(paths)
        .in_bundle(bundle)
}

/// `version` stands in for the folder that is gone.
fn removed(version: &File) -> Draft {
    let message = format!("the published version {} is removed", version.name());
    let help = "keep the version, and name it in `skips` of a later one";
    Draft::new(version.start(), message, help)
        .about(version.name())
        .in_source(&version.path)
        .effect("installs of that version may lose their upgrade path")
}
