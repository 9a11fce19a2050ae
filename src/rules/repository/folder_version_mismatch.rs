use crate::rules::images::stale_image;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "folder-version-mismatch",
    severity: Error,
    summary: "The bundle's folder is not named for its version",
    doc: "\
The pipelines take a bundle's version from the name of its folder, so that name must be the CSV's
`spec.version`.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let Some(folder) = bundle.files.folder_name.as_deref() else {
        return;
    };
    let version = bundle.version_node;
    if !version.exists() || version.text() == folder {
        return;
    }
    let message = format!("version {} lies in the folder `{folder}`", version.text());
    let help = "rename the folder, or correct the version";
    let mut draft = Draft::new(version, message, help);
    // If the image agrees with the folder, one wrong version makes both rules fire.
    if own_tag_contains(cx.operator, folder) {
        draft = draft.yields_to(&stale_image::RULE);
    }
    out.report(draft);
}

fn own_tag_contains(operator: &Operator, text: &str) -> bool {
    let tag = operator.own_image().and_then(|image| image.tag);
    tag.is_some_and(|tag| tag.0.contains(text))
}
