use crate::kube::numbers;
use crate::olm::folder_version;
use crate::rules::images::stale_image;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "folder-version-mismatch",
    class: Class::Policy,
    severity: Error,
    summary: "The bundle's folder is not named for its version",
    doc: "\
The pipelines take a bundle's version from the name of its folder, so that name must be the CSV's
`spec.version`, with no `v` before it and no release after it.

When the two have different numbers, one of them was left from another release. That is a fault,
and a warning in a sweep. A folder such as `bundle/` outside a package's folder is not judged.",
    sources: &[
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/common/bundle.py check_operator_version_directory_name",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let Some(folder) = bundle.files.folder_name.as_deref() else {
        return;
    };
    let version = bundle.version_node;
    // A folder such as `bundle/` is not meant to give a version, unless a repository has it.
    if !version.exists() || version.text() == folder || cx.package.folder.is_none() {
        return;
    }
    let message = format!("version {} lies in the folder `{folder}`", version.text());
    let help = "rename the folder, or correct the version";
    let mut draft = Draft::new(version, message, help);
    if names_other_release(folder, bundle) {
        draft = draft
            .class(Class::Fault)
            .severity(Warning)
            .refused_by(Gate::Validators)
            .effect("OLM orders this release by the CSV's version, which may be left from another");
    }
    // If the image agrees with the folder, one wrong version makes both rules fire.
    if own_tag_contains(cx.operator, folder) {
        draft = draft.yields_to(&stale_image::RULE);
    }
    out.report(draft);
}

fn names_other_release(folder: &str, bundle: &Bundle) -> bool {
    match (folder_version(folder), &bundle.version) {
        (Some(named), Some(version)) => numbers(&named) != numbers(version),
        _ => false,
    }
}

fn own_tag_contains(operator: &Operator, text: &str) -> bool {
    let tag = operator.own_image().and_then(|image| image.tag);
    tag.is_some_and(|tag| tag.0.contains(text))
}
