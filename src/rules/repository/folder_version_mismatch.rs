use crate::rules::images::stale_image;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "folder-version-mismatch",
    severity: Error,
    summary: "The bundle's folder is not named for its version",
    doc: "\
The pipelines take the version from the folder's name.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let (version, folder) = (bundle.version_node, bundle.files.folder_name.as_deref());
    if let Some(folder) = folder.filter(|folder| version.exists() && *folder != version.text()) {
        let draft = Draft::new(
            version,
            format!("version {} lies in the folder `{folder}`", version.text()),
            "rename the folder, or correct the version",
        );
        let is_image_of_folder = cx
            .operator
            .own_image()
            .and_then(|image| image.tag)
            .is_some_and(|tag| tag.0.contains(folder));
        out.report(if is_image_of_folder {
            draft.yields_to(&stale_image::RULE)
        } else {
            draft
        });
    }
}
