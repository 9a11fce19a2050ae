use crate::kube::Image;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "floating-tag",
    severity: Warning,
    summary: "A container runs a tag that moves, such as `latest`",
    doc: "\
The manifests stay as they are while the binary changes, until one day it needs a permission that they do not grant.

A tag floats when it is absent, holds `latest`, has no digit, or names a branch with no commit or build number. A digest
beside it pins it. The operator's own image gives a warning, and any other container a note.",
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(own) = cx.operator.own_image() else {
        return;
    };
    let floating = cx
        .operator
        .containers()
        .map(|container| container.image)
        .filter(|image| image.is_floating() && !image.text().contains("${"));
    for image in floating
        .unique_by(Image::text)
        .filter(|image| image.tag.is_some() || Image::fault(image.text()).is_none())
    {
        let message = match image.tag {
            Some(tag) => format!("`{}` runs the moving tag `{}`", image.name(), tag.0),
            None => format!("`{}` has no tag, which means `latest`", image.name()),
        };
        let draft = Draft::new(
            image.node,
            message,
            "pin the image to a release's tag or to a digest",
        )
        .severity(if image.shares_repository(&own) {
            Warning
        } else {
            Note
        })
        .effect("each pull may bring a newer binary than these manifests were written for");
        out.report(draft.about(image.name()).yaml(format!(
            "image: {}",
            scalar(&format!("{}@sha256:...", image.repository))
        )));
    }
}
